package traffic

import (
	"bytes"
	"errors"
	"fmt"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

const journalDisabledKey = "requestJournalDisabled"

// IsWireMock recognizes WireMock's request journal.
func IsWireMock(head *scan.Head) bool {
	return head.JSONKey == journalDisabledKey || head.JSONKey == "requests" && bytes.Contains(head.Text, []byte(`"loggedDate"`))
}

type journalReader struct {
	sink *evidence.Sink
	// calls counts what the file holds, and seen what the server says that it held.
	calls, seen int64
}

// ReadWireMock sends an outbound exchange for each call.
func ReadWireMock(f *scan.Source, sink *evidence.Sink) error {
	r := &journalReader{sink: sink}
	err := f.EachDocument(func(j *scan.JSON) error { return j.Members(func(key string) error { return r.member(j, key) }) })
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

func (r *journalReader) member(j *scan.JSON, key string) error {
	switch key {
	case "requests":
		return j.Elements(r.event)
	case "meta":
		var meta struct {
			Total int64 `json:"total"`
		}
		err := j.Decode(&meta)
		r.seen += meta.Total
		return err
	case journalDisabledKey:
		var disabled bool
		if err := j.Decode(&disabled); err != nil || !disabled {
			return err
		}
		return j.At(errors.New("WireMock kept no journal; start it without --no-request-journal"))
	}
	return j.Skip()
}

func (r *journalReader) event(j *scan.JSON) error {
	var event serveEvent
	if err := j.Decode(&event); err != nil {
		return err
	}
	exchange, err := event.exchange()
	if err != nil {
		return j.At(err)
	}
	r.calls++
	return r.sink.Exchanges.Send(exchange)
}
