package intake

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// TempPrefix starts the name of all that an Intake keeps on disk.
const TempPrefix = "shipgrade-intake-"

// A folder holds the files of one upload. It is locked while it is in use, which tells Sweep in
// any process to leave it. The system frees the locks of a process that dies.
type folder struct {
	path string
	lock *flock.Flock
}

func lockIn(path string, flag int) *flock.Flock {
	return flock.New(filepath.Join(path, "lock"), flock.SetFlag(flag))
}

// newFolder tries again if a sweep takes the folder before it is locked.
func newFolder(parent string) (f folder, err error) {
	for range 3 {
		if f.path, err = os.MkdirTemp(ensureDir(parent), TempPrefix); err != nil {
			continue
		}
		f.lock = lockIn(f.path, os.O_RDWR|os.O_CREATE)
		_ = f.lock.Lock() // it waits out a sweep; not every file system has locks
		if _, err = os.Stat(f.lock.Path()); err == nil {
			break
		}
		f.remove()
	}
	return f, err
}

func (f folder) remove() {
	_ = os.RemoveAll(f.path)
	_ = f.lock.Unlock()
	_ = os.RemoveAll(f.path) // Windows removes no open file
}

// ensureDir makes the server's private folder again if it has gone. Another server of the same SQLite
// file removes it as it stops, if it is empty.
func ensureDir(dir string) string {
	_ = os.Mkdir(dir, 0o700) // if it is still missing, making a file in it says so
	return dir
}

// Sweep removes what servers that have died left in dir under names with a prefix. It leaves the
// uploads under way in any process, and what it may not remove.
func Sweep(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		// An empty folder goes at once. So does a body's file, which is read through an open handle.
		if !strings.HasPrefix(entry.Name(), prefix) || os.Remove(path) == nil || !entry.IsDir() {
			continue
		}
		f := folder{path, lockIn(path, os.O_RDWR)}
		free, err := f.lock.TryLock()
		if free || errors.Is(err, fs.ErrNotExist) {
			f.remove()
		}
	}
}
