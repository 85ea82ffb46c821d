package grader

import (
	"cmp"

	"shipgrade/grader/wording"
)

// MaxDetailRows bounds each table of details. A collector puts the rows that matter most first;
// the rest are cut. Details explain a measure and never move it.
const MaxDetailRows = 5000

// Details are a rate's own evidence, for its family's page.
type Details struct {
	// Notes say how the measure was taken, where there is more than one way.
	Notes []string `json:"notes,omitempty"`
	// Volatile is what Regression let differ between the recording and this run.
	Volatile []Volatile `json:"volatile,omitempty"`
	// Faults is what Resilience saw injected, and how each ended.
	Faults []FaultOutcome `json:"faults,omitempty"`
	// Shapes are Data layer's statements.
	Shapes []Shape `json:"shapes,omitempty"`
	// Production is Coverage's endpoints, the busiest first, and Called those that this run called.
	Production []EndpointCalls `json:"production,omitempty"`
	Called     []string        `json:"called,omitempty"`
	// RequestsRead is how many requests the production logs held before any was left out.
	RequestsRead int64 `json:"requests_read,omitzero" validate:"gte=0,lte=1000000000000"`
	// Lines is Code coverage's files, and the whole project.
	Lines *LineDetails `json:"lines,omitzero"`
}

// Volatile is a field whose values differed and passed, with the rule that let them.
type Volatile struct {
	Endpoint string `json:"endpoint"`
	Field    string `json:"field"`
	Why      string `json:"why"`
	Count    int64  `json:"count"`
}

// FaultOutcome counts the requests to one endpoint that met one fault and ended one way.
type FaultOutcome struct {
	Endpoint   string `json:"endpoint"`
	Dependency string `json:"dependency"` // the outbound endpoint that was faulted
	Fault      string `json:"fault"`
	Handled    bool   `json:"handled"`
	Outcome    string `json:"outcome"` // in words, with the status that the caller got
	Count      int64  `json:"count"`
}

// Shape counts the statements of one shape in the recording and in this run.
type Shape struct {
	Shape    string `json:"shape"`
	Recorded int64  `json:"recorded"`
	Replayed int64  `json:"replayed"`
	Errors   int64  `json:"errors,omitzero"` // in this run
}

// EndpointCalls is an endpoint's share of production.
type EndpointCalls struct {
	Endpoint  string `json:"endpoint"`
	Calls     int64  `json:"calls"`
	Exercised bool   `json:"exercised"`
}

// EndpointTiming is the latency of one endpoint, or of one label of a load test.
type EndpointTiming struct {
	Endpoint     string  `json:"endpoint"`
	Transactions int64   `json:"transactions"`
	NoResponse   int64   `json:"no_response,omitzero"`
	Latency      Latency `json:"latency_ms"`
	Recorded     Latency `json:"recorded_ms,omitzero"`
}

// cleanRows cuts a table to size, and masks and bounds the text of each row.
func cleanRows[Row any](rows *[]Row, texts func(*Row) []*string) {
	*rows = (*rows)[:min(len(*rows), MaxDetailRows)]
	for i := range *rows {
		for _, text := range texts(&(*rows)[i]) {
			*text = wording.CleanName(*text)
		}
	}
}

func itself(text *string) []*string { return []*string{text} }

func (d *Details) clean() {
	cleanRows(&d.Notes, itself)
	cleanRows(&d.Called, itself)
	if d.Lines != nil {
		d.Lines.clean()
	}
	cleanRows(&d.Volatile, func(v *Volatile) []*string { return []*string{&v.Endpoint, &v.Field, &v.Why} })
	cleanRows(&d.Faults, func(f *FaultOutcome) []*string { return []*string{&f.Endpoint, &f.Dependency, &f.Fault, &f.Outcome} })
	cleanRows(&d.Shapes, func(s *Shape) []*string { return []*string{&s.Shape} })
	cleanRows(&d.Production, func(e *EndpointCalls) []*string { return []*string{&e.Endpoint} })
}

func (d *Details) add(more *Details) {
	d.Notes = append(d.Notes, more.Notes...)
	d.Volatile = append(d.Volatile, more.Volatile...)
	d.Faults = append(d.Faults, more.Faults...)
	d.Shapes = append(d.Shapes, more.Shapes...)
	d.Production = append(d.Production, more.Production...)
	d.Called = append(d.Called, more.Called...)
	d.RequestsRead += more.RequestsRead
	d.Lines = cmp.Or(d.Lines, more.Lines)
}

func (t *Timing) clean() {
	cleanRows(&t.Notes, itself)
	cleanRows(&t.Endpoints, func(e *EndpointTiming) []*string { return []*string{&e.Endpoint} })
}
