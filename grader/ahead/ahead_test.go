package ahead

import "testing"

func TestEveryItemComesOnceAndInOrder(t *testing.T) {
	for _, count := range []int{0, 1, batchItems, batchItems + 1, 20 * batchItems} {
		seen := 0
		for i, square := range Each(count, func(i int) int { return i * i }, func(square int) int { return square }) {
			if i != seen || square != i*i {
				t.Fatalf("item %d of %d is %d: %d", seen, count, i, square)
			}
			seen++
		}
		if seen != count {
			t.Errorf("%d of %d items came", seen, count)
		}
	}
}

func TestLargeItemsAreMadeOneAheadOfALoopThatStops(t *testing.T) {
	made, returned := 0, false
	endless := func(yield func(int) bool) {
		for made = 1; yield(made); {
			made++
		}
		returned = true
	}
	for range Of(endless, func(int) int { return 10 * mostBytes }) {
		break
	}
	if !returned || made > 2 {
		t.Errorf("made %d, returned %t", made, returned)
	}
}

func TestAPanicOfTheSourceReachesTheLoop(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	for range Each(1, func(int) int { panic("broken") }, func(int) int { return 0 }) {
		t.Error("an item came")
	}
}
