package formattest

import (
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/testkit"
)

// Facts is what a file gave.
type Facts struct {
	Kind         string
	Cases        []evidence.TestCase
	Exchanges    []*evidence.Exchange
	Statements   []evidence.Statement
	Accesses     []evidence.Access
	Pods         []evidence.Pod
	Events       []evidence.PodEvent
	Samples      []evidence.LoadSample
	Checks       []evidence.LoadCheck
	Summaries    []evidence.LoadSummary
	Outcomes     []evidence.LoadOutcome
	Results      []evidence.ScanResult
	Coverage     []*evidence.CoverageReport
	Measurements []*grader.Measurements
	Notices      []string
}

func (f *Facts) sink() *evidence.Sink {
	var sink evidence.Sink
	keep(&sink.TestCases, &f.Cases)
	keep(&sink.Exchanges, &f.Exchanges)
	keep(&sink.Statements, &f.Statements)
	keep(&sink.Accesses, &f.Accesses)
	keep(&sink.Pods, &f.Pods)
	keep(&sink.PodEvents, &f.Events)
	keep(&sink.LoadSamples, &f.Samples)
	keep(&sink.LoadChecks, &f.Checks)
	keep(&sink.LoadSummaries, &f.Summaries)
	keep(&sink.LoadOutcomes, &f.Outcomes)
	keep(&sink.ScanResults, &f.Results)
	keep(&sink.CoverageReports, &f.Coverage)
	keep(&sink.Measurements, &f.Measurements)
	keep(&sink.Notices, &f.Notices)
	return &sink
}

func keep[Fact any](feed *evidence.Feed[Fact], list *[]Fact) {
	feed.Listen(func(fact Fact) error {
		*list = append(*list, fact)
		return nil
	})
}

// Open returns the opener of a file with this content.
func Open(content string) formats.Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
}

// ReadNamed recognizes a file and reads it.
func ReadNamed(name, content string) (Facts, error) {
	file, err := formats.Recognize(name, Open(content))
	if err != nil {
		return Facts{}, err
	}
	got := Facts{Kind: file.Kind()}
	err = file.Read(got.sink())
	return got, err
}

// Read is ReadNamed for a file whose name says nothing.
func Read(content string) (Facts, error) { return ReadNamed("results", content) }

// MustRead is Read, but stops the test at an error.
func MustRead(t *testing.T, content string) Facts {
	t.Helper()
	got, err := Read(content)
	if err != nil {
		t.Fatalf("reading %.300q: %v", content, err)
	}
	return got
}

// ReadWithin returns the error of one reader, given a limit on the bytes of a token.
func ReadWithin(tokenBytes int, read func(*scan.Source, *evidence.Sink) error, content string) error {
	source := scan.NewSource(Open(content))
	source.Limits.TokenBytes = int64(tokenBytes)
	return read(source, &evidence.Sink{})
}

// WantError checks that an error's message holds some words.
func WantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one that says %q", err, words)
	}
}

// Refused checks that reading a file fails with a message that holds some words.
func Refused(t *testing.T, content, words string) {
	t.Helper()
	_, err := Read(content)
	WantError(t, err, words)
}

// MayBeSkipped reports whether an error lets a file in a folder be passed over.
func MayBeSkipped(err error) bool {
	return errors.Is(err, formats.ErrUnknown) || errors.Is(err, formats.ErrEmpty)
}

// Gzip compresses a text.
func Gzip(t *testing.T, content string) string {
	t.Helper()
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, content)
	testkit.Must(t, errors.Join(err, w.Close()))
	return out.String()
}
