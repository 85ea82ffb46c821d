package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"
)

// A client must send, or read, each paceBytes within the patience that it is given.
const (
	paceBytes       = 32 << 10
	defaultPatience = 30 * time.Second
	maxBodyTime     = 30 * time.Minute
)

// Pace cuts off a client that stalls or trickles. Only time spent on the client counts, never
// the time that a request waits or works. A writer that has no deadlines is served without.
// A patience of 0 is the default.
func Pace(next http.Handler, patience time.Duration) http.Handler {
	patience = cmp.Or(patience, defaultPatience)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		if r.Body != http.NoBody {
			body := &pacedBody{ReadCloser: r.Body, control: control, patience: patience, end: deadlineIn(maxBodyTime)}
			body.extend() // net/http reads the start of a body that the handler leaves alone
			// The server looks at its own request's Body to see whether it must drain it.
			r = r.WithContext(r.Context())
			r.Body = body
		}
		reply := &pacedReply{ResponseWriter: w, control: control, patience: patience}
		defer reply.extend() // for what is still buffered
		next.ServeHTTP(reply, r)
	})
}

func deadlineIn(d time.Duration) time.Time {
	return time.Now().Add(d) //nolint:forbidigo // a connection's deadlines are on the system's clock
}

type pacedBody struct {
	io.ReadCloser
	control  *http.ResponseController
	patience time.Duration
	end      time.Time
	due      int // bytes to read before the deadline moves
	ended    bool
}

func (b *pacedBody) extend() {
	deadline := deadlineIn(b.patience)
	if deadline.After(b.end) {
		deadline = b.end
	}
	_ = b.control.SetReadDeadline(deadline)
}

func (b *pacedBody) Read(p []byte) (int, error) {
	// After the body, net/http reads on to notice a client that leaves. A deadline on that read
	// would cancel the request.
	if b.due == 0 {
		b.due = paceBytes
		if !b.ended {
			b.extend()
		}
	}
	n, err := b.ReadCloser.Read(p[:min(len(p), b.due)])
	b.due, b.ended = b.due-n, b.ended || err != nil
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = echo.NewHTTPError(http.StatusRequestTimeout, fmt.Sprintf("The request body came too slowly: the limits are %v for each %s, and %.0f minutes in all.",
			b.patience, humanize.IBytes(paceBytes), maxBodyTime.Minutes()))
	}
	return n, err
}

type pacedReply struct {
	http.ResponseWriter
	control  *http.ResponseController
	patience time.Duration
}

func (r *pacedReply) extend() { _ = r.control.SetWriteDeadline(deadlineIn(r.patience)) }

func (r *pacedReply) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, paceBytes) {
		r.extend()
		n, err := r.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap is for http.ResponseController.
func (r *pacedReply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
