package benchdata

import (
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader/testkit"
	"shipgrade/grader/wording"
)

// Histories returns what --db takes for a Small history and for a Large one, on the engine under test.
func Histories(b *testing.B) (locations [2]string) {
	for i, reports := range []int{Small, Large} {
		locations[i] = Database(b, reports)
		if url := dbtest.New(b); db.IsPostgres(url) {
			_, err := db.Copy(b.Context(), locations[i], url)
			testkit.Must(b, err)
			locations[i] = url
		}
	}
	return locations
}

// Compare takes turns between the two Histories, and reports the best time of each and their ratio. Prepare
// is not timed. The function that it returns is, and gives the size of its reply.
func Compare(b *testing.B, tries int, prepare func(history int) func() int) {
	CompareAt(b, [2]int64{Small, Large}, tries, prepare)
}

// CompareAt is Compare for two histories of other lengths.
func CompareAt(b *testing.B, lengths [2]int64, tries int, prepare func(history int) func() int) {
	best, size := [2]time.Duration{time.Hour, time.Hour}, [2]int{}
	for b.Loop() {
		for i := range 2 * tries {
			send := prepare(i % 2)
			began := b.Elapsed()
			size[i%2] = send()
			best[i%2] = min(best[i%2], b.Elapsed()-began)
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, length := range lengths {
		b.ReportMetric(float64(best[i].Microseconds()), "µs-at-"+wording.Commas(length))
	}
	b.ReportMetric(float64(best[1])/float64(best[0]), "x-cost")
	b.ReportMetric(float64(size[1]+1)/float64(size[0]+1), "x-size")
}
