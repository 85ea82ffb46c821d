package har

import (
	"bytes"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/evidence"
	"shipgrade/grader/security"
)

const (
	// maxEntry is under the reader's limit on an entry, which text with many escapes could still pass.
	maxEntry = 60 << 20
	// rewriteBudget is how many bytes may be rewritten for late credentials before that waits for Close.
	rewriteBudget = 64 << 20
)

// Options say how a file is written. By default credentials become placeholders.
type Options struct {
	// KeepCredentials writes credentials as they are.
	KeepCredentials bool
	// Exclusive refuses a file that has anything to lose, with fs.ErrExist.
	Exclusive bool
	// Killable keeps the file valid even if the process is killed within a Write, at the price of a
	// second copy until Close.
	Killable bool
}

// Writer writes calls to a HAR file, which is valid after each. It is safe for concurrent use.
type Writer struct {
	mu   sync.Mutex
	file *harFile
	// secrets is nil if credentials are kept.
	secrets *redactor
	// stale says that earlier entries may hold a credential that was recognized only later.
	stale     bool
	rewritten int64
	hasSQL    bool

	// holding guards held alone, so that a statement need not wait for the disk.
	holding sync.Mutex
	held    []*evidence.SQLCall
}

// Create starts a file that only its owner may read, in place of any at path.
func Create(path string, o Options) (*Writer, error) {
	file, err := createHARFile(path, o.Exclusive, o.Killable)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	if !o.KeepCredentials {
		w.secrets = newRedactor()
	}
	return w, nil
}

// Write adds a call. It neither changes nor keeps e.
func (w *Writer) Write(e *evidence.Exchange) error {
	call, address := *e, *e.URL
	address.User = nil
	for _, m := range []*evidence.Message{&call.Request, &call.Response} {
		if len(m.Body) > proxy.MaxBody {
			m.Body, m.BodyKnown = nil, false
		}
	}
	target := address.String()
	var own []security.Secret
	if w.secrets != nil {
		own = secretsOf(&call)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.secrets != nil {
		w.learn(own)
		target, call.Request, call.Response = w.secrets.text(target, own), w.secrets.message(call.Request, own), w.secrets.message(call.Response, own)
	}
	line, err := marshalEntry(&call, target)
	if err != nil {
		return err
	}
	var statements [][]byte
	if !e.Outbound {
		if statements, err = w.heldEntries(time.Now(), own); err != nil {
			return err
		}
	}
	return w.append(append(statements, line))
}

// learn notes if earlier entries may hold one of some credentials. A row may hold one long before any call does.
func (w *Writer) learn(secrets []security.Secret) {
	known := len(w.secrets.placeholders)
	late := w.secrets.learn(secrets) || w.hasSQL && len(w.secrets.placeholders) > known
	w.stale = w.stale || late && w.file.entries > 0
}

func (w *Writer) append(entries [][]byte) error {
	if w.stale && w.rewritten+w.file.end < rewriteBudget {
		if err := w.redactEarlier(); err != nil {
			return err
		}
	}
	return w.file.append(entries...)
}

func marshalEntry(e *evidence.Exchange, target string) ([]byte, error) {
	line, err := json.Marshal(newHAREntry(e, target), jsontext.AllowInvalidUTF8(true))
	if len(line) > maxEntry && len(e.Request.Body)+len(e.Response.Body) > 0 {
		e.Request, e.Response = evidence.Message{Header: e.Request.Header}, evidence.Message{Header: e.Response.Header}
		return marshalEntry(e, target)
	}
	return line, err
}

func (w *Writer) redactEarlier() error {
	w.stale, w.rewritten = false, w.rewritten+w.file.end
	return w.file.rewrite(func(line []byte) []byte {
		// A credential may be any text, even a piece of the file's own syntax.
		if next := w.secrets.replaceIssuedTokens(w.secrets.replaceDistinctive(line)); !bytes.Equal(next, line) && jsontext.Value(bytes.TrimRight(next, ",\n")).IsValid() {
			return next
		}
		return line
	})
}

// Close finishes the file. Later calls of Write fail.
func (w *Writer) Close() error {
	err := w.Flush(time.Now())
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stale {
		err = errors.Join(err, w.redactEarlier())
	}
	return errors.Join(err, w.file.close())
}
