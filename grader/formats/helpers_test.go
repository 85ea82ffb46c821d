package formats

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// facts is everything that a file gave.
type facts struct {
	kind         string
	cases        []evidence.TestCase
	measurements []*grader.Measurements
	notices      []string
}

func keep[Fact any](feed *evidence.Feed[Fact], list *[]Fact) {
	feed.Listen(func(fact Fact) error {
		*list = append(*list, fact)
		return nil
	})
}

func readWithin(l limits, name, content string) (facts, error) {
	file, err := recognize(name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }, l)
	if err != nil {
		return facts{}, err
	}
	got := facts{kind: file.Kind()}
	var sink evidence.Sink
	keep(&sink.TestCases, &got.cases)
	keep(&sink.Measurements, &got.measurements)
	keep(&sink.Notices, &got.notices)
	err = file.Read(&sink)
	return got, err
}

func read(content string) (facts, error) { return readWithin(standardLimits(), "results", content) }

func mustRead(t *testing.T, content string) facts {
	t.Helper()
	got, err := read(content)
	if err != nil {
		t.Fatalf("reading %.200q: %v", content, err)
	}
	return got
}

// outcomes writes one letter a case: Passed, flaKy, Skipped, Failed, suite Error.
func (f facts) outcomes() string {
	var letters []byte
	for _, c := range f.cases {
		letters = append(letters, "PKSFEN"[c.Outcome])
	}
	return string(letters)
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one that says %q", err, part)
	}
}

func zipped(t *testing.T, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := io.WriteString(w, content); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func inSuite(cases string) string { return `<testsuite name="cart">` + cases + `</testsuite>` }
