package formats

import (
	"bytes"
	"errors"
	"fmt"

	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

const journalDisabledKey = "requestJournalDisabled"

func isWireMock(s *shape) bool {
	return s.jsonKey == journalDisabledKey || s.jsonKey == "requests" && bytes.Contains(s.head, []byte(`"loggedDate"`))
}

type journalReader struct {
	*jsonTokens
	sink *evidence.Sink
	// calls counts what the file holds, and seen what the server says that it held.
	calls, seen int64
}

func readWireMock(f *File, sink *evidence.Sink) error {
	r := &journalReader{sink: sink}
	err := f.readJSON(func(tokens *jsonTokens) error {
		r.jsonTokens = tokens
		return r.documents(func() error { return r.members(r.member) })
	})
	switch {
	case err != nil:
		return err
	case r.calls < r.seen:
		return fmt.Errorf("the journal holds only %s of the %s that WireMock saw, and any of the others may have missed its mock; "+
			"fetch it with no limit or filter, after a DELETE /__admin/requests before the run", wording.Commas(r.calls), wording.Plural(r.seen, "call"))
	case r.calls == 0:
		return sink.Notices.Send("The journal is empty: no call reached the mock server.")
	}
	return nil
}

func (r *journalReader) member(key string) error {
	switch key {
	case "requests":
		return r.elements(r.event)
	case "meta":
		var meta struct {
			Total int64 `json:"total"`
		}
		err := r.decode(&meta)
		r.seen += meta.Total
		return err
	case journalDisabledKey:
		var disabled bool
		if err := r.decode(&disabled); err != nil || !disabled {
			return err
		}
		return r.at(errors.New("WireMock kept no journal; start it without --no-request-journal"))
	}
	return r.skip()
}

func (r *journalReader) event() error {
	var event serveEvent
	if err := r.decode(&event); err != nil {
		return err
	}
	exchange, err := event.exchange()
	if err != nil {
		return r.at(err)
	}
	r.calls++
	return r.sink.Exchanges.Send(exchange)
}
