package formats

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

const kindHAR = "HAR"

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
	sink     *evidence.Sink
	attached attachedBodies
	// calls counts the HTTP calls, also those that are left out.
	calls   int
	leftOut map[string]int
}

func readHAR(f *File, sink *evidence.Sink) error {
	r := &harReader{sink: sink, attached: attachedBodies{folder: f.folder, limits: f.limits}, leftOut: map[string]int{}}
	err := f.readJSON(func(tokens *jsonTokens) error {
		r.jsonTokens = tokens
		return eachHAREntry(tokens, r.entry)
	})
	if err != nil {
		return err
	}
	if r.calls == 0 {
		return errors.New("the HAR holds no HTTP call")
	}
	for _, kind := range slices.Sorted(maps.Keys(r.leftOut)) {
		if err := sink.Notices.Send(fmt.Sprintf("Left out %s %s.", wording.Plural(r.leftOut[kind], "request"), kind)); err != nil {
			return err
		}
	}
	return nil
}

func eachHAREntry(j *jsonTokens, entry func() error) error {
	return j.documents(func() error {
		return j.only("log", func() error {
			return j.only("entries", func() error { return j.elements(entry) })
		})
	})
}

func (r *harReader) entry() error {
	var entry harEntry
	if err := r.decode(&entry); err != nil {
		return err
	}
	exchange, err := entry.exchange(&r.attached)
	if errors.Is(err, errNotHTTP) {
		r.leftOut[leftOutNoHTTP]++
		return nil
	}
	if err != nil {
		return r.at(err)
	}
	r.calls++
	if kind := entry.leftOutAs(exchange); kind != "" {
		r.leftOut[kind]++
		return nil
	}
	entry.applyOutcome(exchange)
	return r.sink.Exchanges.Send(exchange)
}
