package formats

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func readBench(output string) (*Benchmarks, error) {
	return ReadBenchmarks(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(output)), nil })
}

func TestABenchmarksOwnOutputCostsNoResult(t *testing.T) {
	got, err := readBench("pkg: shop\n" +
		"Benchmarking the cart\nBenchmarkCart\nBenchmarkCart is starting\n" +
		"BenchmarkCart-8 100 120 ns/op\r\n" +
		"  BenchmarkCart-8 100 990 ns/op\n" +
		"BenchmarkCart-8   \tconnected to the database\n7 rows\n     100\t 980 ns/op\t 4 B/op\n" +
		"BenchmarkCart-8   \t...     100\t 970 ns/op\n" +
		"--- BENCH: BenchmarkCart-8\n    cart_test.go:9: 100 5 ns/op\n" +
		"BenchmarkSize-8 \t1\t 64 bytes\n" +
		"BenchmarkBare-8 \t   100\nBenchmarkLate-8 \t  0\t  NaN ns/op\n" +
		"BenchmarkGPU-8 \t--- SKIP: BenchmarkGPU-8\n" +
		"Unit ns/op assume=exact\nPASS\n")
	if err != nil {
		t.Fatal(err)
	}
	want := &Benchmarks{Nanos: map[BenchName][]float64{{"shop", "Cart-8"}: {120, 990, 980, 970}}, Untimed: 3, Finished: true}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestABenchmarkResultThatCannotBeReadIsRefused(t *testing.T) {
	const good = "BenchmarkCart-8 100 120 ns/op\n"
	for _, bad := range []string{
		"BenchmarkPay-8 100 slow ns/op\n", "BenchmarkPay-8 100 1,200 ns/op\n", "BenchmarkPay-8 100 12", "BenchmarkPay-8   \t",
		"BenchmarkPay-8   \tconnecting\n" + good, "     100\t 980 ns/op\n", "12:00:01 " + good,
	} {
		_, err := readBench(good + bad)
		wantError(t, err, "line 2: a benchmark's result cannot be read")
	}
}
