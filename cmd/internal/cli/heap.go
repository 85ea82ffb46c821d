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
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	debug.SetMemoryLimit(memoryLimit(live[0].Value.Uint64()))
	// An object that nothing refers to is cleaned up after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceGarbageCollector() }, struct{}{})
}

func growthPercent(liveBytes uint64) int {
	const growth, least, most = 32 << 20, 25, 400
	return int(min(max(100*growth/max(liveBytes, 1), least), most))
}

// memoryLimit holds where the percentage does not: on a busy machine a collection ends late, and the heap overshoots.
// The least, with the program's own code, is a process of 256 MiB. It rises with what is kept, so it never stalls a larger replay.
func memoryLimit(liveBytes uint64) int64 {
	const least = 200 << 20
	return int64(max(least, liveBytes+liveBytes*3/10))
}
