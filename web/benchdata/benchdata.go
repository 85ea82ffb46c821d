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
	"shipgrade/grader/testkit"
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
		testkit.Must(b, err)
		testkit.Must(b, grade(b.Context(), store, reports))
		testkit.Must(b, store.Close())
		testkit.Must(b, os.Rename(kept+".part", kept))
	}
	from, err := os.Open(kept)
	testkit.Must(b, err)
	defer from.Close()
	to, err := os.Create(filepath.Join(b.TempDir(), "bench.db"))
	testkit.Must(b, err)
	defer to.Close()
	_, err = io.Copy(to, from)
	testkit.Must(b, cmp.Or(err, to.Sync()))
	return to.Name()
}
