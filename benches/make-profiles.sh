#!/usr/bin/env bash
# Usage: benches/make-profiles.sh DIRECTORY
# Profiles real programs, for `cargo run --release --bin formats -- DIRECTORY`.
# Needs g++, valgrind, perf, go, and ghc with its profiling libraries.
set -euo pipefail
testdata=$(cd "$(dirname "$0")/../testdata" && pwd)
mkdir -p "$1" && cd "$1"

cp "$testdata/massif/wordindex.massif" small.massif
cp "$testdata/callgrind/wordindex-instr-cache.callgrind" small.callgrind
cp "$testdata/pprof/ledger-cpu-run1.pb.gz" small.pprof
cp "$testdata/perf/imaging.perf" small.perf
cp "$testdata/ghc/pair-cache-hc.hp" small.hp
cp "$testdata/ghc/pair-cache-hc.eventlog" small.eventlog

# GCC's C++ compiler compiling one file.
g++ -E "$testdata/programs/wordindex.cpp" >wordindex.ii
compile=("$(g++ -print-prog-name=cc1plus)" -quiet -fpreprocessed -O1 wordindex.ii -o /dev/null)
valgrind -q --tool=callgrind --dump-instr=yes --separate-callers=1 --callgrind-out-file=large.callgrind "${compile[@]}"
valgrind -q --tool=massif --detailed-freq=1 --max-snapshots=200 --threshold=0.01 --massif-out-file=large.massif "${compile[@]}"

# Go's compiler building its own type checker, and every allocation of that checker's tests.
GOCACHE=$(mktemp -d) && export GOCACHE
perf record -q -N -o perf.data -e cpu-clock -F 4000 -g go test -c go/types
perf script -i perf.data >large.perf 2>/dev/null
tests=("$PWD/types.test" -test.run='TestSelf|TestTypesInfo' -test.memprofilerate=1 -test.memprofile="$PWD/large.pprof")
(cd "$(go env GOROOT)/src/go/types" && "${tests[@]}")
rm -rf "$GOCACHE"

# One Haskell run, as a .hp and as an eventlog.
ghc -v0 -O0 -rtsopts -eventlog -prof -fprof-auto -i"$testdata/ghc/programs" -outputdir obj -o large "$testdata/ghc/programs/Pipeline.hs"
timeout -s INT 20 ./large +RTS -hd -i0 -l-au -A64k >/dev/null || true

# The samples of each .hp as a long and a wide table.
for size in small large; do
    awk -F'\t' 'BEGIN { print "seconds,centre,bytes" } /^BEGIN_SAMPLE/ { split($0, word, " ") }
        NF == 2 { print word[2] "," ($1 ~ /,/ ? "\"" $1 "\"" : $1) "," $2 }' $size.hp >$size.long.csv
    awk -F'\t' 'NR == FNR { if (NF == 2 && !($1 in column)) { column[$1] = ++count; header = header ",\"" $1 "\"" } next }
        FNR == 1 { print "seconds" header } NF == 2 { cost[column[$1]] += $2 }
        /^END_SAMPLE/ { printf "%s", substr($0, 12); for (i = 1; i <= count; i++) printf ",%d", cost[i]; print ""; delete cost }' \
        $size.hp $size.hp >$size.csv
done
