// Package benchdata gives benchmarks their seed, and databases with a history of any length.
package benchdata

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"shipgrade/db"
)

// The two lengths of history that are compared.
const (
	Small = 200
	Large = 200_000
)

// Seed is BENCH_SEED, or else one that nothing was tuned to, which it prints.
var Seed = sync.OnceValue(func() uint64 {
	seed, err := strconv.ParseUint(os.Getenv("BENCH_SEED"), 10, 64)
	if err != nil {
		seed = uint64(rand.Uint32())
	}
	fmt.Println("seed:", seed)
	return seed
})

// Database returns the path of a SQLite file of the benchmark's own that holds a history. If
// BENCH_DIR names a folder, the history is graded once and kept there.
func Database(b testing.TB, reports int) string {
	b.Helper()
	kept := filepath.Join(cmp.Or(os.Getenv("BENCH_DIR"), b.TempDir()), fmt.Sprintf("history-%d-%d.db", Seed(), reports))
	if _, err := os.Stat(kept); err != nil {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			_ = os.Remove(kept + ".part" + suffix) // an interrupted run may have left it
		}
		store, err := db.Open(b.Context(), kept+".part")
		check(b, err)
		check(b, grade(b.Context(), store, reports))
		check(b, store.Close())
		check(b, os.Rename(kept+".part", kept))
	}
	from, err := os.Open(kept)
	check(b, err)
	defer from.Close()
	to, err := os.Create(filepath.Join(b.TempDir(), "bench.db"))
	check(b, err)
	defer to.Close()
	_, err = io.Copy(to, from)
	check(b, cmp.Or(err, to.Sync()))
	return to.Name()
}

func check(b testing.TB, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
