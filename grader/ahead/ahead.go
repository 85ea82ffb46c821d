package ahead

import (
	"context"
	"iter"

	"golang.org/x/sync/semaphore"
)

// A batch is large enough to be worth handing over. Those that are handed over hold mostBytes together, or are one alone.
const (
	batchItems, batchBytes = 128, 256 << 10
	mostBatches, mostBytes = 4, 4 * batchBytes
)

type batch[T any] struct {
	items []T
	bytes int64
}

// handover lies between the goroutine of a source and that of the loop.
type handover[T any] struct {
	batches chan batch[T]
	room    *semaphore.Weighted
	// panicked is what the source panicked with. It is set before batches is closed.
	panicked any
}

// Of gives the items of source in their order, but runs source on a goroutine of its own, a little ahead. Size is about
// how many bytes an item holds. Source has returned by the time that the loop ends, and its panic is the loop's.
func Of[T any](source iter.Seq[T], size func(T) int) iter.Seq[T] {
	return func(yield func(T) bool) {
		h := &handover[T]{batches: make(chan batch[T], mostBatches), room: semaphore.NewWeighted(mostBytes)}
		wanted, stop := context.WithCancel(context.Background())
		go h.fill(wanted, source, size)
		defer func() {
			stop()
			for open := true; open; {
				_, open = <-h.batches
			}
			if h.panicked != nil {
				panic(h.panicked)
			}
		}()
		for b := range h.batches {
			for _, item := range b.items {
				if !yield(item) {
					return
				}
			}
			h.room.Release(b.bytes)
		}
	}
}

func (h *handover[T]) fill(wanted context.Context, source iter.Seq[T], size func(T) int) {
	defer func() {
		h.panicked = recover()
		close(h.batches)
	}()
	var b batch[T]
	send := func() bool {
		if err := h.room.Acquire(wanted, b.bytes); err != nil {
			return false
		}
		h.batches <- b
		b = batch[T]{items: make([]T, 0, len(b.items))}
		return true
	}
	for item := range source {
		b.items, b.bytes = append(b.items, item), min(b.bytes+int64(size(item)), mostBytes)
		if len(b.items) < batchItems && b.bytes < batchBytes {
			continue
		}
		if sent := send(); !sent {
			return
		}
	}
	send()
}

// Each is Of for what item gives for the numbers from 0 to before count, which it is asked in that order.
func Each[T any](count int, item func(int) T, size func(T) int) iter.Seq2[int, T] {
	source := func(yield func(T) bool) {
		for i := range count {
			if !yield(item(i)) {
				return
			}
		}
	}
	return func(yield func(int, T) bool) {
		i := 0
		for made := range Of(source, size) {
			if !yield(i, made) {
				return
			}
			i++
		}
	}
}
