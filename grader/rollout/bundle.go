package rollout

import (
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// SchemaVersion is that of a Bundle. Fields may be added within a version.
const SchemaVersion = "1.0.0"

// Bundle is the self-contained evidence that goes with a release decision.
type Bundle struct {
	SchemaVersion string          `json:"schema_version"`
	Scorecard     Summary         `json:"scorecard"`
	Queue         *QueueTelemetry `json:"queue_telemetry"`
	Runtime       Runtime         `json:"runtime"`

	Scenarios []Judged        `json:"scenarios"`
	Gate      *JudgedGate     `json:"benchmark"`
	Sources   []grader.Source `json:"sources"`
	Notices   []string        `json:"notices"`
	// Result is left out of a bundle that no server stored.
	Result Header `json:"result,omitzero"`
}

// JudgedGate is a gate with how each of its rows fared.
type JudgedGate struct {
	Gate
	Rows []Row `json:"rows"`
}

// Bundle returns the record as an evidence bundle.
func (r *Record) Bundle() *Bundle {
	e := &r.Evidence
	b := &Bundle{
		SchemaVersion: SchemaVersion, Scorecard: r.Scorecard, Queue: e.Queue, Runtime: e.Runtime,
		Scenarios: r.Scenarios(), Sources: e.Sources, Notices: e.Notices, Result: r.Header,
	}
	if e.Gate != nil {
		b.Gate = &JudgedGate{*e.Gate, r.GateRows()}
	}
	return b
}

// JSON writes the bundle as the content of rollout_evidence.json.
func (b *Bundle) JSON() (string, error) { return fields.EncodeJSON(b) }
