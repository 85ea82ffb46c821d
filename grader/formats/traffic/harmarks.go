package traffic

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

// HARMarks are the members of a HAR entry that are Shipgrade's own.
type HARMarks struct {
	Direction  string               `json:"_direction"`
	Dependency string               `json:"_dependency,omitempty"`
	Port       uint16               `json:"_port,omitzero"`
	Mock       evidence.MockOutcome `json:"_mock,omitempty"`
	Nearest    *evidence.Nearest    `json:"_nearest,omitzero"`
	Fault      *harFault            `json:"_fault,omitzero"`
	AuthProbe  bool                 `json:"_auth_probe,omitzero"`
	Replay     evidence.Replay      `json:"_replay,omitzero"`
}

// maxReads is more reads of one poll than a replay can make.
const maxReads = 1_000_000

type harFault struct {
	Name        string  `json:"name"`
	DelayMillis float64 `json:"delay_ms"`
}

// MarksOf returns the marks with which a call reads back as it is.
func MarksOf(e *evidence.Exchange) HARMarks {
	h := HARMarks{Direction: "inbound", Dependency: e.Dependency, Port: e.Port, Mock: e.Mock, Nearest: e.Nearest, AuthProbe: e.AuthProbe, Replay: e.Replay}
	if e.Outbound {
		h.Direction = "outbound"
	}
	if e.Fault != nil {
		h.Fault = &harFault{e.Fault.Name, float64(e.Fault.Delay) / float64(time.Millisecond)}
	}
	return h
}

// apply puts the marks on a call. A misspelt one would turn a dependency's
// answers into the service's, or a missed mock into a match, so it is an error.
func (h *HARMarks) apply(e *evidence.Exchange) error {
	switch strings.ToLower(h.Direction) {
	case "", "inbound":
	case "outbound":
		e.Outbound = true
	default:
		return errors.New("_direction must be inbound or outbound")
	}
	switch h.Mock {
	case "", evidence.MockMatched, evidence.MockMissed, evidence.MockPassthrough:
	default:
		return errors.New("_mock must be matched, no_match or passthrough")
	}
	e.Dependency, e.Mock, e.Nearest, e.AuthProbe = h.Dependency, h.Mock, h.Nearest, h.AuthProbe
	e.Replay, e.Port = h.Replay, h.Port
	if h.Replay.Of < 0 || h.Replay.Reads < 0 || h.Replay.Reads > maxReads || h.Replay.Pass < 1 && h.Replay != (evidence.Replay{}) {
		return errors.New("_replay must have a pass of 1 or more, an of that is not negative, and reads from 0 to a million")
	}
	if h.Fault == nil {
		return nil
	}
	if h.Fault.DelayMillis < 0 || h.Fault.DelayMillis > evidence.MaxMillis {
		return errors.New("_fault.delay_ms must be between 0 and a year")
	}
	e.Fault = &evidence.Fault{Name: cmp.Or(h.Fault.Name, "fault"), Delay: time.Duration(h.Fault.DelayMillis * float64(time.Millisecond))}
	return nil
}
