package ahead

import "iter"

// A batch is large enough to be worth handing over, and small enough that those that wait hold little.
const (
	batchItems = 128
	batchBytes = 256 << 10
	waiting    = 4
)

// Of gives the items of source in their order, but runs source on a goroutine of its own, a few batches
// ahead. Size is about how many bytes an item holds. Source has returned by the time that the loop over the result ends.
func Of[T any](source iter.Seq[T], size func(T) int) iter.Seq[T] {
	return func(yield func(T) bool) {
		batches, stopped := make(chan []T, waiting), make(chan struct{})
		go fill(batches, stopped, source, size)
		defer func() {
			close(stopped)
			for range batches { //nolint:revive // until source has returned
			}
		}()
		for batch := range batches {
			for _, item := range batch {
				if !yield(item) {
					return
				}
			}
		}
	}
}

func fill[T any](batches chan<- []T, stopped <-chan struct{}, source iter.Seq[T], size func(T) int) {
	defer close(batches)
	batch, bytes := make([]T, 0, batchItems), 0
	for item := range source {
		batch, bytes = append(batch, item), bytes+size(item)
		if len(batch) < batchItems && bytes < batchBytes {
			continue
		}
		batches <- batch
		batch, bytes = make([]T, 0, batchItems), 0
		select {
		case <-stopped:
			return
		default:
		}
	}
	batches <- batch
}

// Each is Of for what item gives for the numbers from 0 to before count.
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
