// A service with a planted leak, for the tests of polling. It prints its address.
package main

import (
	"fmt"
	"net"
	"net/http"
	_ "net/http/pprof"
	"runtime"
	"time"
)

var cache [][]byte
var table, scratch []byte
var counter int

//go:noinline
func loadTable() { table = make([]byte, 16<<20) }

//go:noinline
func leakEntry() { cache = append(cache, make([]byte, 128<<10)) }

//go:noinline
func makeScratch() { scratch = make([]byte, 512<<10) }

//go:noinline
func spin() {
	for index := 0; index < 5_000_000; index++ {
		counter += index
	}
}

//go:noinline
func handleRequest() {
	leakEntry()
	makeScratch()
	spin()
}

func main() {
	runtime.MemProfileRate = 4096
	loadTable()
	// A heap profile is as of the last collection.
	runtime.GC()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go http.Serve(listener, nil)
	println(fmt.Sprint("Listening on http://", listener.Addr()))
	for range time.Tick(50 * time.Millisecond) {
		handleRequest()
		runtime.GC()
	}
}
