package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// serverGCPercent suits a heap of a few megabytes, which by default would be collected every few pages.
const serverGCPercent = 200

func LoosenHeap() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(serverGCPercent)
	}
}

// tightGCPercent is for work that holds much in memory, when by default the heap would grow to
// twice that.
const tightGCPercent = 35

// A tightHeap has garbage collected sooner for as long as anyone holds it, unless GOGC is set.
type TightHeap struct {
	mu             sync.Mutex
	holders, usual int
}

func (h *TightHeap) Hold() (release func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.holders++
	if h.holders == 1 {
		h.usual = debug.SetGCPercent(tightGCPercent)
	}
	return h.release
}

func (h *TightHeap) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.holders--
	if h.holders == 0 {
		debug.SetGCPercent(h.usual)
	}
}

// RoomForGarbage lets a small heap grow further between collections, which would else come many
// times a second: in a replay, within the times that are measured.
func RoomForGarbage() (undo func()) {
	const room, usual = 48 << 20, 100
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	if os.Getenv("GOGC") != "" || heap.HeapAlloc > room {
		return func() {}
	}
	before := debug.SetGCPercent(int(min(4*usual, room*usual/heap.HeapAlloc)))
	return func() { debug.SetGCPercent(before) }
}
