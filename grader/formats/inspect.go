package formats

import (
	"io"
	"path"
	"regexp"
	"strings"

	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/logs"
	"shipgrade/grader/formats/tests"
)

// Unread is what a file of no known kind shows of itself. The zero value shows nothing that could be evidence.
type Unread struct {
	tests.Unsupported
	// Packed marks evidence or a log, by its name, in a compression or an archive that is not opened.
	Packed Packing
	// Requests marks a file that may be an access log, and Statements one that may be a database's.
	Requests, Statements bool
	// VegetaReport marks what vegeta report wrote, as JSON or text.
	VegetaReport bool
}

// Packing is what a file that is compressed or archived holds, going by its name.
type Packing int

// The packings. The zero value is any other file.
const (
	PackedLog Packing = iota + 1
	PackedEvidence
)

var packedExtension = regexp.MustCompile(`\.(?:zst|zstd|bz2|xz|lz4|lzma|br|z|zip|7z|tar|tgz)$`)

var vegetaReport = regexp.MustCompile(`^(?:\{\s*"latencies":[^}]*\},\s*"bytes_in"|Requests +\[total, rate)`)

// Inspect looks at a file for which Recognize gave ErrUnknown or ErrEmpty.
func Inspect(name string, open Opener) (seen Unread, err error) {
	base := strings.ToLower(path.Base(name))
	if strings.HasPrefix(base, ".") && base != ".last-run.json" || scan.IsProse(base) || strings.HasPrefix(base, "readme") {
		return Unread{}, nil
	}
	base = strings.TrimSuffix(base, ".gz")
	err = scan.NewSource(open).WithStart(func(start []byte, all io.Reader) (err error) {
		head := scan.NewHead(name, start)
		seen.Unsupported, err = tests.InspectUnsupported(head, all)
		switch packed := packedExtension.FindString(base); {
		case seen.Runner != "", len(head.Text) == 0:
		case vegetaReport.Match(head.Text):
			seen.VegetaReport = true
		case packed != "":
			seen.Requests, seen.Packed = true, packingOf(strings.TrimSuffix(base, packed))
		default:
			seen.Requests, seen.Statements = logs.MayHoldRequests(head, base), logs.MayHoldStatements(head)
		}
		return err
	})
	return seen, err
}

func packingOf(innerName string) Packing {
	switch {
	case meantAsEvidence(innerName):
		return PackedEvidence
	case logs.IsLogName(innerName):
		return PackedLog
	}
	return 0
}
