package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeapBytes is how far the heap may always grow. With a small catalog, a busy server would
// else collect garbage many times a second.
const leastHeapBytes = 64 << 20

// tuneRuntime suits Go's runtime to a busy server, unless the operator has set it.
func tuneRuntime() {
	if os.Getenv("GOMAXPROCS") == "" {
		// A commit of the log keeps its processor while it waits for the disk, which would leave a core idle.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
	if os.Getenv("GOGC") == "" {
		collectAbove(leastHeapBytes)
	}
}

// collectAbove puts off each collection until the heap has doubled, and has so many bytes.
func collectAbove(bytes uint64) {
	const smallest = 4 << 20 // the runtime takes a smaller heap for this
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, int(100*bytes/max(live[0].Value.Uint64()+live[1].Value.Uint64(), smallest))-100))
	runtime.AddCleanup(new(*byte), collectAbove, bytes) // after the next one
}
