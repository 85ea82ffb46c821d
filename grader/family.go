package grader

import "slices"

// Family is one of the ten things a report is graded on, by its JSON name.
type Family string

// The families, in scorecard order.
const (
	Regression    Family = "regression"
	Performance   Family = "performance"
	Resilience    Family = "resilience"
	SpecAdherence Family = "spec_adherence"
	Security      Family = "security"
	MockFidelity  Family = "mock_fidelity"
	Coverage      Family = "coverage"
	RuntimeHealth Family = "runtime_health"
	DataLayer     Family = "data_layer"
	Trend         Family = "trend"
)

// Kind is how a family turns its measurement into a letter.
type Kind int

// The kinds of family.
const (
	KindRate Kind = iota
	KindLatency
	KindWorstFinding
	KindComparison
)

// Checks that the grader itself gives a meaning to.
const (
	CheckSuiteError       = "suite_error"
	CheckThresholdCrossed = "threshold_crossed"
	CheckEvicted          = "evicted"
	CheckFlaky            = "flaky"
	CheckNoRecovery       = "no_recovery"
	CheckReadinessWait    = "readiness_wait"
	CheckRestart          = "restart"
	CheckOOMKill          = "oom_kill"
	CheckCrashLoop        = "crash_loop"
	CheckNeverReady       = "never_ready"

	CheckStatusClassNotExercised = "status_class_not_exercised"
	CheckEndpointNotInProduction = "endpoint_not_in_production"
	CheckFieldAdded              = "field_added"
)

// The checks of Spec adherence. The first three are mended in the spec, the others in the code.
const (
	CheckUndocumentedEndpoint = "undocumented_endpoint"
	CheckUndocumentedStatus   = "undocumented_status"
	CheckRequestSchema        = "request_schema"
	CheckTypeMismatch         = "type_mismatch"
	CheckMissingRequiredField = "missing_required_field"
	CheckResponseSchema       = "response_schema"
)

// The checks that Security makes of traffic. Its other findings are a scanner's.
const (
	CheckAuthNotEnforced       = "auth_not_enforced"
	CheckAuthUnverified        = "auth_unverified"
	CheckSensitiveData         = "sensitive_data"
	CheckCredentialInQuery     = "credential_in_query"
	CheckCleartextCredentials  = "cleartext_credentials"
	CheckCookieFlags           = "cookie_flags"
	CheckStackTrace            = "stack_trace"
	CheckMissingSecurityHeader = "missing_security_header"
)

// Rungs are the boundaries of A, B, C and D, in percent.
type Rungs [4]float64

// FamilyInfo is a row of the family table.
type FamilyInfo struct {
	Family  Family
	Name    string
	Kind    Kind
	Measure string    // the headline measure, in words
	Role    Role      // by default
	Rungs   Rungs     // by default, unless the scale is fixed
	Scale   [5]string // what earns A to F on a fixed scale
	Unit    Noun      // what a rate counts

	since    int    // the version of the rules that added the family, unless it is in all
	passWord string // follows the rate: "99.7% pass"
	failWord string // follows a count of failed units: "20 tests failed"
	ceilings []ceiling
	causes   []cause
	rate     func(*Measurements) **Rate
}

// A ceiling is the best letter a family can get while a finding of that check, or in Security
// of that severity, is open. A family lists them worst first.
type ceiling struct {
	name   string
	letter Letter
	noun   Noun
}

var familyTable = []FamilyInfo{
	{
		Family: Regression, Name: "Regression", Measure: "Assertion pass rate",
		Role: Blocks, Rungs: Rungs{99.5, 98, 95, 80},
		Unit: Noun{"assertion", "assertions"}, passWord: "pass", failWord: "failed",
		ceilings: []ceiling{
			{CheckSuiteError, D, Noun{"suite error", "suite errors"}},
			{CheckThresholdCrossed, C, Noun{"crossed threshold", "crossed thresholds"}},
		},
		causes: regressionCauses, rate: func(m *Measurements) **Rate { return &m.Regression },
	},
	{
		Family: Performance, Name: "Performance", Kind: KindLatency,
		Measure: "The headline latency percentile against its goal, plus the error rate",
		Role:    Advises, Rungs: Rungs{0, 0, 10, 25}, causes: performanceCauses,
	},
	{
		Family: Resilience, Name: "Resilience", Measure: "Share of faulted requests the service handled within the chaos bounds",
		Role: Off, Rungs: Rungs{95, 85, 70, 50},
		Unit: Noun{"faulted request", "faulted requests"}, passWord: "handled", failWord: "went unhandled",
		ceilings: []ceiling{{CheckNoRecovery, D, Noun{"failure to recover", "failures to recover"}}},
		causes:   resilienceCauses, rate: func(m *Measurements) **Rate { return &m.Resilience },
	},
	{
		Family: SpecAdherence, Name: "Spec adherence", Measure: "Share of replayed HTTP calls that conform to the service's OpenAPI document",
		Role: Off, Rungs: Rungs{99, 97, 90, 80},
		Unit: Noun{"call", "calls"}, passWord: "conform", failWord: "broke the spec",
		causes: specCauses, rate: func(m *Measurements) **Rate { return &m.SpecAdherence },
	},
	{
		Family: Security, Name: "Security", Kind: KindWorstFinding, Measure: "Worst open severity among the static checks and the auth probe",
		Role:  Off,
		Scale: [5]string{"No open findings", "Low findings only", "Nothing above medium", "Nothing above high", "A critical finding is open"},
		ceilings: []ceiling{
			{string(Critical), F, Noun{"critical finding", "critical findings"}},
			{string(High), D, Noun{"high finding", "high findings"}},
			{string(Medium), C, Noun{"medium finding", "medium findings"}},
			{string(Low), B, Noun{"low finding", "low findings"}},
		},
		causes: securityCauses,
	},
	{
		Family: MockFidelity, Name: "Mock fidelity", Measure: "Responder match rate",
		Role: Blocks, Rungs: Rungs{99, 97, 90, 80},
		Unit: Noun{"outbound call", "outbound calls"}, passWord: "matched", failWord: "matched no mock",
		causes: mockCauses, rate: func(m *Measurements) **Rate { return &m.MockFidelity },
	},
	{
		Family: Coverage, Name: "Coverage", Measure: "Share of production call volume on the endpoints the replay exercised",
		Role: Off, Rungs: Rungs{95, 85, 70, 50},
		Unit: Noun{"production call", "production calls"}, passWord: "covered", failWord: "went to endpoints not exercised",
		causes: coverageCauses, rate: func(m *Measurements) **Rate { return &m.Coverage },
	},
	{
		Family: RuntimeHealth, Name: "Runtime health", Kind: KindWorstFinding, Measure: "Restarts, OOM kills and readiness waits on the system under test",
		Role: Advises,
		Scale: [5]string{
			"Nothing happened", "Readiness waits only", "A restart, no OOM kill",
			"An OOM kill or crash loop the service recovered from", "The service never became ready",
		},
		ceilings: []ceiling{
			{CheckNeverReady, F, Noun{"failure to become ready", "failures to become ready"}},
			{CheckOOMKill, D, Noun{"OOM kill", "OOM kills"}},
			{CheckCrashLoop, D, Noun{"crash loop", "crash loops"}},
			{CheckEvicted, D, Noun{"eviction", "evictions"}},
			{CheckRestart, C, Noun{"restart", "restarts"}},
			{CheckReadinessWait, B, Noun{"readiness wait", "readiness waits"}},
		},
		causes: runtimeCauses,
	},
	{
		Family: DataLayer, Name: "Data layer", Measure: "SQL statement match rate, or database mock match rate",
		Role: Advises, Rungs: Rungs{99, 97, 90, 80},
		Unit: Noun{"statement", "statements"}, passWord: "matched", failWord: "did not match",
		causes: dataCauses, rate: func(m *Measurements) **Rate { return &m.DataLayer },
	},
	{
		Family: Trend, Name: "Trend", Kind: KindComparison, Measure: "How many families fell since the previous graded report",
		Role: Advises,
		Scale: [5]string{
			"No family fell", "One advisory family fell", "One blocking family fell one letter",
			"Two families fell, or a blocking family fell two letters",
			"Three or more families fell, or a blocking family fell three letters",
		},
		causes: trendCauses,
	},
}

// Families returns the family table in scorecard order.
func Families() []FamilyInfo { return slices.Clone(familyTable) }

func (f Family) info() *FamilyInfo {
	for i := range familyTable {
		if familyTable[i].Family == f {
			return &familyTable[i]
		}
	}
	return nil
}

// place is the family's position on a scorecard.
func (f Family) place() int {
	return slices.IndexFunc(familyTable, func(info FamilyInfo) bool { return info.Family == f })
}

// Info returns the family's row of the table, and whether there is such a family.
func (f Family) Info() (FamilyInfo, bool) {
	if info := f.info(); info != nil {
		return *info, true
	}
	return FamilyInfo{}, false
}

// Name is the family as people read it.
func (f Family) Name() string {
	if info := f.info(); info != nil {
		return info.Name
	}
	return string(f)
}

// FixedScale reports whether the family has rungs that no config can move.
func (i *FamilyInfo) FixedScale() bool { return i.Scale[0] != "" }

// HasFindings reports whether the family can have findings.
func (i *FamilyInfo) HasFindings() bool { return i.Kind == KindRate || i.Kind == KindWorstFinding }

// ceilingOf returns the ceiling that an open finding puts on the family, if it puts one.
func (i *FamilyInfo) ceilingOf(f *Finding) (ceiling, bool) {
	if i.Family == Security {
		return i.ceilingNamed(string(f.Severity))
	}
	return i.ceilingNamed(f.Check)
}

func (i *FamilyInfo) ceilingNamed(name string) (ceiling, bool) {
	for _, c := range i.ceilings {
		if c.name == name {
			return c, true
		}
	}
	return ceiling{}, false
}
