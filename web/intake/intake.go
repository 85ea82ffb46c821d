package intake

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"sync"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"shipgrade/web/app"
	"shipgrade/web/app/references"
	"shipgrade/web/wire"
)

// Limits on the submissions under way. One is large if its body is over wire.MaxBody.
const (
	maxLargeAtOnce  = 4
	MaxLargeWaiting = 32
	maxSmallAtOnce  = 16
	maxSmallWaiting = 256
	maxReceived     = 8 << 30
)

// Intake bounds what submissions take together. A body is received whole, onto disk if it is
// large, before it waits for a turn to be decoded and graded. So a slow sender holds no turn, and
// memory follows the number of turns. Small submissions have turns of their own.
type Intake struct {
	dir          string
	small, large *app.Queue
	disk         *semaphore.Weighted
	duringLarge  func() (done func())
}

// New returns an Intake that keeps bodies in dir, under names that start with TempPrefix. It gives largeAtOnce turns to large
// submissions, or the default for 0, and calls duringLarge, unless that is nil, as each of those begins.
func New(dir string, largeAtOnce int, duringLarge func() (done func())) *Intake {
	return &Intake{
		dir: dir, disk: semaphore.NewWeighted(maxReceived), duringLarge: duringLarge,
		small: app.NewQueue("submissions", maxSmallAtOnce, maxSmallWaiting),
		large: app.NewQueue("large submissions", cmp.Or(largeAtOnce, min(app.HalfTheProcessors(), maxLargeAtOnce)), MaxLargeWaiting),
	}
}

// Admit is the middleware of a route with a limit on its body. One that takes uploads streams their files to disk and asks
// for its turn itself.
func (in *Intake) Admit(maxBody int64) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		if maxBody <= wire.MaxBody {
			return next
		}
		if maxBody != MaxUpload {
			next = in.receiveWhole(next, maxBody == references.MaxSpecBytes)
		}
		return func(c echo.Context) error {
			r := c.Request()
			if r.ContentLength > wire.MaxBody && in.large.Full() {
				return in.large.Busy()
			}
			body := &chargedBody{ReadCloser: r.Body, intake: in}
			defer func() { in.disk.Release(body.charged) }()
			r.Body = body
			return next(c)
		}
	}
}

// chargedBody counts a large body against the disk that all of them share.
type chargedBody struct {
	io.ReadCloser
	intake        *Intake
	read, charged int64
}

func (b *chargedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if b.read > wire.MaxBody {
		if !b.intake.disk.TryAcquire(b.read - b.charged) {
			return 0, b.intake.large.Busy()
		}
		b.charged = b.read
	}
	return n, err
}

// receiveWhole runs a handler in its turn, on a body that has arrived. A spec counts as large at any
// size: it may be compressed, and takes far more memory than its text.
func (in *Intake) receiveWhole(next echo.HandlerFunc, isSpec bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		head, err := io.ReadAll(io.LimitReader(r.Body, wire.MaxBody+1))
		if err != nil {
			return err
		}
		body, large := io.NopCloser(bytes.NewReader(head)), len(head) > wire.MaxBody
		if large {
			if body, err = in.spool(io.MultiReader(body, r.Body)); err != nil {
				return err
			}
		}
		defer body.Close()
		leave, err := in.enter(r.Context(), large || isSpec)
		if err != nil {
			return err
		}
		defer leave()
		c.Response().Before(leave) // a slow reader holds no turn either
		r.Body = body
		return next(c)
	}
}

// enter waits for a turn, as app.Queue.Enter does.
func (in *Intake) enter(ctx context.Context, large bool) (leave func(), err error) {
	if !large {
		return in.small.Enter(ctx)
	}
	leaveQueue, err := in.large.Enter(ctx)
	if err != nil || in.duringLarge == nil {
		return leaveQueue, err
	}
	done := in.duringLarge()
	return sync.OnceFunc(func() {
		done()
		leaveQueue()
	}), nil
}

// spooled is a body in a private file, which goes when it is closed.
type spooled struct{ *os.File }

func (s spooled) Close() error { return cmp.Or(s.File.Close(), os.Remove(s.Name())) }

func (in *Intake) spool(body io.Reader) (io.ReadCloser, error) {
	file, err := os.CreateTemp(ensureDir(in.dir), TempPrefix+"body-")
	if err != nil {
		return nil, err
	}
	if _, err = io.Copy(file, body); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		spooled{file}.Close()
		return nil, err
	}
	return spooled{file}, nil
}
