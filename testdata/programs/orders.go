// An order pipeline. The planted hotspot is isDuplicate, a linear search.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"sort"
)

type Order struct {
	ID    string
	Items []int
}

func decodeOrders(count int) []Order {
	orders := make([]Order, count)
	for index := range orders {
		text := fmt.Sprintf(`{"ID":"order-%08d","Items":[%d,2,3,4,5,6,7,8]}`, index*7919%count, index)
		json.Unmarshal([]byte(text), &orders[index])
	}
	return orders
}

func isDuplicate(seen []string, id string) bool { return slices.Contains(seen, id) }

func validateOrders(orders []Order) {
	var seen []string
	for _, order := range orders {
		if !isDuplicate(seen, order.ID) {
			seen = append(seen, order.ID)
		}
	}
}

func writeReport(orders []Order) {
	sort.Slice(orders, func(a, b int) bool { return orders[a].ID < orders[b].ID })
	text, _ := json.MarshalIndent(orders, "", " ")
	sha256.Sum256(text)
}

func main() {
	file, _ := os.Create("orders.pb.gz")
	pprof.StartCPUProfile(file)
	defer pprof.StopCPUProfile()
	for round := range 12 {
		var orders []Order
		runPhase := func(name string, phase func()) {
			labels := pprof.Labels("phase", name, "tenant", []string{"north", "south"}[round%2])
			pprof.Do(context.Background(), labels, func(context.Context) { phase() })
		}
		runPhase("decode", func() { orders = decodeOrders(7000) })
		runPhase("validate", func() { validateOrders(orders) })
		writeReport(orders)
	}
}
