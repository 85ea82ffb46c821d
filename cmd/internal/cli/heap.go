package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceGarbageCollector lets the heap grow by a steady amount between collections, in place of doubling. A replay makes
// much garbage beside what it keeps: doubling collects a small heap all the time, and wastes as much again as a large one.
func paceGarbageCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// An object that nothing refers to is cleaned up after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceGarbageCollector() }, struct{}{})
}

func growthPercent(liveBytes uint64) int {
	const growth, least, most = 32 << 20, 25, 400
	return int(min(max(100*growth/max(liveBytes, 1), least), most))
}
