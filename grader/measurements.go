package grader

import (
	"cmp"
	"slices"

	"shipgrade/grader/wording"
)

// Measurements are what a run measured, family by family. A nil family was not measured.
// They are all that is stored of the evidence, and all that grading needs.
type Measurements struct {
	Regression    *Rate    `json:"regression,omitzero"`
	Performance   *Timing  `json:"performance,omitzero"`
	Resilience    *Rate    `json:"resilience,omitzero"`
	SpecAdherence *Rate    `json:"spec_adherence,omitzero"`
	Security      *Scan    `json:"security,omitzero"`
	MockFidelity  *Rate    `json:"mock_fidelity,omitzero"`
	Coverage      *Rate    `json:"coverage,omitzero"`
	RuntimeHealth *Runtime `json:"runtime_health,omitzero"`
	DataLayer     *Rate    `json:"data_layer,omitzero"`
	CodeCoverage  *Rate    `json:"code_coverage,omitzero"`
}

// Rate is the measurement of a rate family. With parts, the lowest part's rate is the family's.
type Rate struct {
	Passed   int64     `json:"passed" validate:"gte=0,lte=1000000000000"`
	Total    int64     `json:"total" validate:"gte=0,lte=1000000000000"`
	Parts    []Part    `json:"parts,omitempty" validate:"max=100,dive"`
	Findings []Finding `json:"findings"`
	LeftOut  []LeftOut `json:"left_out,omitempty" validate:"max=100,dive"`
	// Cause says why Total is 0.
	Cause Cause `json:"cause,omitempty"`
	Details
}

// Part is a share of a rate that must hold up on its own.
type Part struct {
	Name   string `json:"name" validate:"max=100,line"`
	Passed int64  `json:"passed" validate:"gte=0,lte=1000000000000"`
	Total  int64  `json:"total" validate:"gte=0,lte=1000000000000"`
}

// The parts of Regression that test results, traffic and load tests feed.
const (
	PartTests      = "tests"
	PartTraffic    = "traffic"
	PartLoad       = "load"
	PartRequests   = "requests"
	PartIterations = "iterations"
)

// LeftOut counts what the evidence held but the rate's total does not, such as skipped tests.
type LeftOut struct {
	Reason string `json:"reason" validate:"filled,max=200"`
	Count  int64  `json:"count" validate:"gte=0,lte=1000000000000"`
}

// Timing is the measurement of Performance.
type Timing struct {
	Transactions int64    `json:"transactions" validate:"gte=0,lte=1000000000000"`
	NoResponse   int64    `json:"no_response" validate:"gte=0,lte=1000000000000"`
	Latency      Latency  `json:"latency_ms"`
	RecordedP99  *float64 `json:"recorded_p99_ms,omitzero" validate:"omitnil,gte=0,lte=1000000000000"`
	// Allowance is how far chance may raise the p99 over RecordedP99. A goal of the config gets none.
	Allowance float64 `json:"allowance_ms,omitzero" validate:"gte=0,lte=1000000000000"`
	// SlowerAllowance is how far the slower endpoints raise it. That is allowed too once all of them are accepted.
	SlowerAllowance float64   `json:"slower_allowance_ms,omitzero" validate:"gte=0,lte=1000000000000"`
	Findings        []Finding `json:"findings,omitempty"`
	// Notes and Endpoints are for the family's page, as a rate's Details are.
	Notes     []string         `json:"notes,omitempty"`
	Endpoints []EndpointTiming `json:"endpoints,omitempty" validate:"dive"`
}

// Latency holds percentiles in milliseconds; nil is not known, or as a goal, not set.
type Latency struct {
	P50 *float64 `json:"p50,omitzero" validate:"omitnil,gte=0,lte=1000000000000"`
	P95 *float64 `json:"p95,omitzero" validate:"omitnil,gte=0,lte=1000000000000"`
	P99 *float64 `json:"p99,omitzero" validate:"omitnil,gte=0,lte=1000000000000"`
}

// Percentiles names the percentiles of a Latency, highest first.
func Percentiles() [3]string { return [3]string{"p99", "p95", "p50"} }

// At returns the place of one of Percentiles.
func (l *Latency) At(percentile string) **float64 {
	switch percentile {
	case "p50":
		return &l.P50
	case "p95":
		return &l.P95
	}
	return &l.P99
}

// Scan is the measurement of Security.
type Scan struct {
	Scanned  int64     `json:"scanned" validate:"gte=0,lte=1000000000000"`
	Findings []Finding `json:"findings"`
}

// Runtime is the measurement of Runtime health.
type Runtime struct {
	Findings []Finding `json:"findings"`
}

// Rate returns the measurement of a rate family, or nil.
func (m *Measurements) Rate(family Family) *Rate {
	if slot := slotOf(family); slot.rate != nil {
		return slot.rate(m)
	}
	return nil
}

// Has reports whether the family was measured.
func (m *Measurements) Has(family Family) bool {
	slot := slotOf(family)
	return slot.has != nil && slot.has(m)
}

// Empty reports whether no family counted or found anything.
func (m *Measurements) Empty() bool {
	return !slices.ContainsFunc(familyTable, func(info FamilyInfo) bool { return m.Has(info.Family) && !info.slot.empty(m) })
}

// Findings returns a family's findings; after Normalize, the weightiest first.
func (m *Measurements) Findings(family Family) []Finding {
	if list := m.findingsOf(family); list != nil {
		return *list
	}
	return nil
}

// FindingCount returns how many findings all the families have.
func (m *Measurements) FindingCount() (n int) {
	for i := range familyTable {
		n += len(m.Findings(familyTable[i].Family))
	}
	return n
}

// SetFindings replaces the findings of a family that was measured.
func (m *Measurements) SetFindings(family Family, findings []Finding) {
	if list := m.findingsOf(family); list != nil {
		*list = findings
	}
}

// WithoutFindings returns a copy of m that holds everything but the findings.
func (m *Measurements) WithoutFindings() (bare Measurements) {
	for _, info := range familyTable {
		if m.Has(info.Family) {
			info.slot.add(&bare, m)
			bare.SetFindings(info.Family, nil)
		}
	}
	return bare
}

func (m *Measurements) findingsOf(family Family) *[]Finding {
	if !m.Has(family) {
		return nil
	}
	return slotOf(family).findings(m)
}

// AllParts returns the rate's parts; a rate that is not split is one part with no name.
func (r *Rate) AllParts() []Part {
	if len(r.Parts) > 0 {
		return r.Parts
	}
	return []Part{{Passed: r.Passed, Total: r.Total}}
}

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
