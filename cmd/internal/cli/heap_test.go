package cli

import "testing"

func TestTheHeapGrowsByASteadyAmountWithinBounds(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 400, 4: 400, 16: 200, 64: 50, 128: 25, 4096: 25} {
		if got := growthPercent(liveMiB << 20); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}

func TestTheMemoryLimitStaysAboveWhatIsKept(t *testing.T) {
	for liveMiB, want := range map[uint64]int64{0: 200, 150: 200, 200: 260, 4000: 5200} {
		if got := memoryLimit(liveMiB << 20); got != want<<20 {
			t.Errorf("with %d MiB kept the limit is %d MiB, want %d", liveMiB, got>>20, want)
		}
	}
}
