package formats

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNoBenchmarkResultIsDroppedInSilence(t *testing.T) {
	const output = "pkg: shop\n" +
		"BenchmarkCart-8 100 120 ns/op\n" +
		"  BenchmarkCart-8 100 990 ns/op\n" +
		"BenchmarkCart-8 100 slow ns/op\n" +
		"connected to the database\n" +
		"     100\t 980 ns/op\n" +
		"Unit ns/op assume=exact\nPASS\n"
	got, err := ReadBenchmarks(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(output)), nil })
	if err != nil {
		t.Fatal(err)
	}
	want := &Benchmarks{Nanos: map[BenchName][]float64{{"shop", "Cart-8"}: {120}}, Unread: []int{3, 4, 6}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
