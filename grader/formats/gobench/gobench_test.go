package gobench_test

import (
	"testing"

	"shipgrade/grader/formats/gobench"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/testkit"
)

func TestABenchmarksOwnOutputCostsNoResult(t *testing.T) {
	got, err := gobench.ReadBenchmarks(formattest.Open("pkg: shop\n" +
		"Benchmarking the cart\nBenchmarkCart\nBenchmarkCart is starting\n" +
		"BenchmarkCart-8 100 120 ns/op\r\n" +
		"  BenchmarkCart-8 100 990 ns/op\n" +
		"BenchmarkCart-8   \tconnected to the database\n7 rows\n     100\t 980 ns/op\t 4 B/op\n" +
		"BenchmarkCart-8   \t...     100\t 970 ns/op\n" +
		"--- BENCH: BenchmarkCart-8\n    cart_test.go:9: 100 5 ns/op\n" +
		"BenchmarkSize-8 \t1\t 64 bytes\n" +
		"BenchmarkBare-8 \t   100\nBenchmarkLate-8 \t  0\t  NaN ns/op\n" +
		"BenchmarkGPU-8 \t--- SKIP: BenchmarkGPU-8\n" +
		"Unit ns/op assume=exact\nPASS\n"))
	testkit.Must(t, err)
	want := &gobench.Benchmarks{Nanos: map[gobench.BenchName][]float64{{Package: "shop", Name: "Cart-8"}: {120, 990, 980, 970}}, Untimed: 3, Finished: true}
	testkit.Same(t, "the facts", got, want)
}

func TestABenchmarkResultThatCannotBeReadIsRefused(t *testing.T) {
	const good = "BenchmarkCart-8 100 120 ns/op\n"
	for _, bad := range []string{
		"BenchmarkPay-8 100 slow ns/op\n", "BenchmarkPay-8 100 1,200 ns/op\n", "BenchmarkPay-8 100 12", "BenchmarkPay-8   \t",
		"BenchmarkPay-8   \tconnecting\n" + good, "     100\t 980 ns/op\n", "12:00:01 " + good,
	} {
		_, err := gobench.ReadBenchmarks(formattest.Open(good + bad))
		formattest.WantError(t, err, "line 2: a benchmark's result cannot be read")
	}
}
