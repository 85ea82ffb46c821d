package progress

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader/collect"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

const (
	// firstDrawDelay keeps the bar from flashing up during a short read.
	firstDrawDelay = 300 * time.Millisecond
	redrawEvery    = 100 * time.Millisecond
	barWidth       = 24
)

// A Bar shows, on one line of a terminal, how far into its file a long read is, or how far a replay.
type Bar struct {
	out io.Writer
	now func() time.Time

	mu    sync.Mutex
	due   time.Time
	drawn bool
}

// NewBar returns nil, which shows nothing, unless out is a terminal.
func NewBar(out io.Writer) *Bar {
	if !console.IsTerminal(out) {
		return nil
	}
	return &Bar{out: out, now: time.Now, due: time.Now().Add(firstDrawDelay)}
}

// Watch has the bar follow every read of the inputs.
func (b *Bar) Watch(lists ...[]collect.Input) {
	if b == nil {
		return
	}
	for _, inputs := range lists {
		for i := range inputs {
			inputs[i].FS = watchedFS{inputs[i].FS, b}
		}
	}
}

func (b *Bar) show(name string, done, size int64) {
	b.draw(done, size, func() string {
		return fmt.Sprintf("%s of %s  %q", humanize.Bytes(uint64(done)), humanize.Bytes(uint64(size)), wording.Clip(name, 30))
	})
}

func (b *Bar) draw(done, size int64, label func() string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.now().Before(b.due) {
		return
	}
	b.due, b.drawn = b.now().Add(redrawEvery), true
	filled := int(min(done, size) * barWidth / max(size, 1))
	fmt.Fprintf(b.out, "\r\x1b[K[%s%s] %s", strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), label())
}

// Clear erases the bar, if it was drawn.
func (b *Bar) Clear() {
	if b != nil && b.drawn {
		fmt.Fprint(b.out, "\r\x1b[K")
	}
}

// Follow draws a replay's progress on a terminal until the function it returns is called.
func Follow(out io.Writer, progress func() report.Progress) (stop func()) {
	bar := NewBar(out)
	if bar == nil {
		return func() {}
	}
	end := Every(redrawEvery/2, func() {
		now := progress()
		bar.draw(now.Done, now.Total, now.String)
	})
	return func() {
		end()
		bar.Clear()
	}
}

type watchedFS struct {
	fs.FS
	bar *Bar
}

// All but Open go straight through: opening a pipe to look at it would wait for its writer.
func (w watchedFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(w.FS, name) }
func (w watchedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, name) }
func (w watchedFS) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(w.FS, name) }
func (w watchedFS) ReadLink(name string) (string, error)       { return fs.ReadLink(w.FS, name) }

func (w watchedFS) Open(name string) (fs.File, error) {
	file, err := w.FS.Open(name)
	if err != nil {
		return nil, err
	}
	watched := &watchedFile{File: file, bar: w.bar, name: path.Base(name)}
	if info, err := file.Stat(); err == nil {
		watched.size = info.Size()
	}
	return watched, nil
}

type watchedFile struct {
	fs.File
	bar        *Bar
	name       string
	done, size int64
}

func (f *watchedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.done += int64(n)
	f.bar.show(f.name, f.done, f.size)
	return n, err
}

// Every calls do at each interval. When stop returns, it is not running and never will be again.
func Every(interval time.Duration, do func()) (stop func()) {
	ticker, stopping := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				do()
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		stopping <- struct{}{}
		ticker.Stop()
	}
}
