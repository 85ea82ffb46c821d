package formats

import (
	"errors"
	"fmt"
	"regexp"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// harLog tells a HAR from the JSON logs that also have a key "log".
var harLog = regexp.MustCompile(`"log"\s*:\s*\{\s*"(?:version|creator|browser|pages|entries|comment|_\w*)"`)

func isHAR(s *shape) bool { return s.jsonKey == "log" && harLog.Match(s.head) }

func trafficFamilies() []grader.Family {
	return []grader.Family{
		grader.Regression, grader.Performance, grader.SpecAdherence, grader.Security, grader.Coverage,
		grader.MockFidelity, grader.Resilience,
	}
}

type harReader struct {
	*jsonTokens
	sink          *evidence.Sink
	calls, others int
}

func readHAR(f *File, sink *evidence.Sink) error {
	r := &harReader{sink: sink}
	err := f.readJSON(func(tokens *jsonTokens) error {
		r.jsonTokens = tokens
		return r.documents(r.archive)
	})
	switch {
	case err != nil:
		return err
	case r.calls == 0:
		return errors.New("the HAR holds no HTTP call")
	case r.others > 0:
		return sink.Notices.Send(fmt.Sprintf("Left out %s to an address that is not HTTP, such as data: or ws:.", grader.Plural(r.others, "request")))
	}
	return nil
}

func (r *harReader) archive() error {
	return r.only("log", func() error {
		return r.only("entries", func() error { return r.elements(r.entry) })
	})
}

func (r *harReader) entry() error {
	var entry harEntry
	if err := r.decode(&entry); err != nil {
		return err
	}
	exchange, err := entry.exchange()
	if errors.Is(err, errNotHTTP) {
		r.others++
		return nil
	}
	if err != nil {
		return r.at(err)
	}
	r.calls++
	return r.sink.Exchanges.Send(exchange)
}
