package collect

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

var oneTest = fstest.MapFS{"a.xml": {Data: []byte(`<testsuite name="cart"><testcase name="adds"/></testsuite>`)}}

func TestSourcesAreTakenUpToWhatAReportHolds(t *testing.T) {
	req := Request{Evidence: []Input{{oneTest, "a.xml", "a.xml"}}}
	nearlyFull := func(room int) *Reader {
		r := NewReader(t.Context(), &req)
		for range grader.MaxSources - room {
			r.sources = append(r.sources, &Source{Source: grader.Source{Name: "earlier", Kind: "JUnit XML"}})
		}
		return r
	}
	if _, err := nearlyFull(1).Measure(); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := nearlyFull(0).Measure(); err == nil || !strings.Contains(err.Error(), "at most 20,000 files") {
		t.Errorf("past the limit: %v", err)
	}
}

// cancelingFS cancels when a file is opened, so that only the reading of it can notice.
type cancelingFS struct {
	fstest.MapFS
	cancel func()
}

func (c cancelingFS) Open(name string) (fs.File, error) {
	c.cancel()
	return c.MapFS.Open(name)
}

func TestCancelingStopsTheReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req := Request{Evidence: []Input{{cancelingFS{oneTest, cancel}, "a.xml", "a.xml"}}}
	if err := NewReader(ctx, &req).readRequest(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAScannedPlaceHasNoQuery(t *testing.T) {
	testkit.Same(t, "the location", ScannedLocation("/search?k=s3cr3t"), "/search")
}
