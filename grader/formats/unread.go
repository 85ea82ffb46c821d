package formats

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"strings"
)

// Unread is what a file of no known kind shows of itself. The zero value shows nothing that could be evidence.
type Unread struct {
	// Runner names the format if the file is a test runner's own, and Failures counts the failures in it.
	Runner   string
	Failures int64
	// Packed marks evidence or a log, by its name, in a compression or an archive that is not opened.
	Packed Packing
	// Requests marks a file that may be an access log, and Statements one that may be a database's.
	Requests, Statements bool
}

// Packing is what a file that is compressed or archived holds, going by its name.
type Packing int

// The packings. The zero value is any other file.
const (
	PackedLog Packing = iota + 1
	PackedEvidence
)

var (
	packedExtension = regexp.MustCompile(`\.(?:zst|zstd|bz2|xz|lz4|lzma|br|z|zip|7z|tar|tgz)$`)
	logName         = regexp.MustCompile(`access|\.log\b`)
	// errorLogLine is a line of nginx's or Apache's error log, whose requests are in the access log too.
	errorLogLine    = regexp.MustCompile(`^(?:[\d/]{10} [\d:]{8}|\[[^\]]+\]) \[(?:\w+:)?(?:debug|info|notice|warn|error|crit|alert|emerg)\]`)
	loggedStatement = regexp.MustCompile(`(?:\p{Lu}{3} ?:  [^:\n]{1,40}|["',]statement|\bexecute <unnamed>): +(?i:select|insert|update|delete|begin|with)\b`)
)

// Inspect looks at a file for which Recognize gave ErrUnknown or ErrEmpty.
func Inspect(name string, open Opener) (Unread, error) {
	base := strings.ToLower(path.Base(name))
	if strings.HasPrefix(base, ".") || isProse(base) || strings.HasPrefix(base, "readme") {
		return Unread{}, nil
	}
	f := anyFile(open)
	head, err := f.head()
	if err != nil {
		return Unread{}, err
	}
	s := newShape(name, head)
	if runner := findRunnerFormat(name, s); runner != nil {
		failures, err := runner.countFailures(f)
		return Unread{Runner: runner.name, Failures: failures}, err
	}
	if len(s.head) == 0 {
		return Unread{}, nil
	}
	base = strings.TrimSuffix(base, ".gz")
	if packed := packedExtension.FindString(base); packed != "" {
		return Unread{Requests: true, Packed: packingOf(strings.TrimSuffix(base, packed))}, nil
	}
	return Unread{Requests: s.mayHoldRequests(base), Statements: s.xmlRoot == "" && loggedStatement.Match(s.head)}, nil
}

func (f *File) head() ([]byte, error) {
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return io.ReadAll(io.LimitReader(text, headBytes))
}

func packingOf(innerName string) Packing {
	switch {
	case meantAsEvidence(innerName):
		return PackedEvidence
	case logName.MatchString(innerName):
		return PackedLog
	}
	return 0
}

// mayHoldRequests is true of any data that is not text, and of any log but an error log.
func (s *shape) mayHoldRequests(name string) bool {
	if bytes.IndexByte(s.head, 0) >= 0 {
		return true
	}
	if errorLogLine.Match(s.head) && !strings.Contains(name, "access") {
		return false
	}
	for text := range strings.Lines(string(s.head)) {
		if _, found := looseRequest(strings.TrimSpace(text)); found {
			return true
		}
	}
	return logName.MatchString(name) && !strings.Contains(name, "error")
}
