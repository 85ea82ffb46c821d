package grader

import (
	"slices"
	"strings"

	"shipgrade/grader/wording"
)

// Family is one of the things a report is graded on, by its JSON name.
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
	CodeCoverage  Family = "code_coverage"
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

// Rungs are the boundaries of A, B, C and D, in percent.
type Rungs [4]float64

// FamilyInfo is a row of the family table.
type FamilyInfo struct {
	Family  Family
	Name    string
	Kind    Kind
	Measure string       // the headline measure, in words
	Role    Role         // by default
	Rungs   Rungs        // by default, unless the scale is fixed
	Scale   [5]string    // what earns A to F on a fixed scale
	Unit    wording.Noun // what a rate counts

	// Example is the arguments of a command that would feed it.
	Example string

	// Since is the version of the rules that added the family; 0 if it is in all.
	Since int
	// Optional is whether a report has the family only if it has evidence for it, or its config names it.
	Optional bool

	passWord string // follows the rate: "99.7% pass"
	failWord string // follows a count of failed units: "20 tests failed"
	ceilings []ceiling
	causes   []cause
	// slot is its field of Measurements. Trend has none.
	slot measurementSlot

	// bySeverity is whether its ceilings go by a finding's severity, not by its check.
	bySeverity bool
	// ofChange is whether it measures a change, so that no other report's letter or total says what its own should be.
	ofChange bool
	// acceptedLeaveTotal is whether accepted units leave a rate's total, rather than count as passed.
	acceptedLeaveTotal bool
	// partUnit, if set, gives what each part counts. Such a family's open failures are named under a Ready whatever its role.
	partUnit func(part string) wording.Noun
	// unacceptable, if set, picks the findings that no acceptance covers.
	unacceptable func(*Finding) bool
	// boundedByCount, if set, picks the findings that are covered only up to the count that was accepted.
	boundedByCount func(*Finding) bool
	// remedy, if set, sorts findings by the work that they call for.
	remedy func(*Finding) string
}

// A ceiling is the best letter a family can get while a finding of that check or severity is
// open. A family lists them worst first.
type ceiling struct {
	name   string
	letter Letter
	noun   wording.Noun
}

var familyTable = []FamilyInfo{
	{
		Family: Regression, Name: "Regression", Measure: "Assertion pass rate",
		Role: Blocks, Rungs: Rungs{99.5, 98, 95, 80},
		Unit: wording.RegularNoun("assertion"), passWord: "pass", failWord: "failed",
		ceilings: []ceiling{
			{CheckSuiteError, D, wording.RegularNoun("suite error")},
			{CheckRefusalLost, C, wording.RegularNoun("lost refusal")},
			{CheckEndpointBroken, C, wording.Noun{One: "failure of a whole endpoint", Many: "failures of a whole endpoint"}},
			{CheckThresholdCrossed, C, wording.RegularNoun("crossed threshold")},
			{CheckTestsMissing, C, wording.Noun{One: "drop in the number of tests", Many: "drops in the number of tests"}},
		},
		Example: "junit.xml",
		causes:  regressionCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.Regression }),
		partUnit: unitOf, unacceptable: func(f *Finding) bool { return f.Check == CheckSuiteError && f.Field == FieldNoResults },
	},
	{
		Family: Performance, Name: "Performance", Kind: KindLatency,
		Measure: "The headline latency percentile against its goal, plus the error rate",
		Role:    Advises, Rungs: Rungs{0, 0, 10, 25}, causes: performanceCauses, slot: timingSlot,
		Example:  "k6.json",
		ceilings: []ceiling{{CheckSlower, C, wording.RegularNoun("slower endpoint")}},
	},
	{
		Family: Resilience, Name: "Resilience", Measure: "Share of faulted requests the service handled within the chaos bounds",
		Role: Off, Rungs: Rungs{95, 85, 70, 50},
		Unit: wording.RegularNoun("faulted request"), passWord: "handled", failWord: "went unhandled",
		ceilings: []ceiling{{CheckNoRecovery, D, wording.Noun{One: "failure to recover", Many: "failures to recover"}}},
		Example:  "run.har wiremock.json",
		causes:   resilienceCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.Resilience }),
	},
	{
		Family: SpecAdherence, Name: "Spec adherence", Measure: "Share of replayed HTTP calls that conform to the service's OpenAPI document",
		Role: Off, Rungs: Rungs{99, 97, 90, 80},
		Unit: wording.RegularNoun("call"), passWord: "conform", failWord: "broke the spec",
		Example: "run.har --spec openapi.yaml",
		causes:  specCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.SpecAdherence }), remedy: specRemedy,
	},
	{
		Family: Security, Name: "Security", Kind: KindWorstFinding, Measure: "Worst open severity among the static checks and the auth probe",
		Role:  Off,
		Scale: [5]string{"No open findings", "Low findings only", "Nothing above medium", "Nothing above high", "A critical finding is open"},
		ceilings: []ceiling{
			{string(Critical), F, wording.RegularNoun("critical finding")},
			{string(High), D, wording.RegularNoun("high finding")},
			{string(Medium), C, wording.RegularNoun("medium finding")},
			{string(Low), B, wording.RegularNoun("low finding")},
		},
		Example: "scan.sarif",
		causes:  securityCauses, slot: scanSlot, bySeverity: true, boundedByCount: isScannerResult,
	},
	{
		Family: MockFidelity, Name: "Mock fidelity", Measure: "Responder match rate",
		Role: Blocks, Rungs: Rungs{99, 97, 90, 80},
		Unit: wording.RegularNoun("outbound call"), passWord: "matched", failWord: "matched no mock",
		ceilings: []ceiling{{CheckWriteLost, C, wording.RegularNoun("lost write")}},
		Example:  "wiremock.json",
		causes:   mockCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.MockFidelity }),
	},
	{
		Family: Coverage, Name: "Coverage", Measure: "Share of production call volume on the endpoints the replay exercised",
		Role: Off, Rungs: Rungs{95, 85, 70, 50},
		Unit: wording.RegularNoun("production call"), passWord: "covered", failWord: "went to endpoints not exercised",
		Example: "run.har --production access.log",
		causes:  coverageCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.Coverage }), acceptedLeaveTotal: true,
	},
	{
		Family: RuntimeHealth, Name: "Runtime health", Kind: KindWorstFinding, Measure: "Restarts, OOM kills and readiness waits on the system under test",
		Role: Advises,
		Scale: [5]string{
			"Nothing happened", "Readiness waits only", "A restart, no OOM kill",
			"An OOM kill or crash loop the service recovered from", "The service never became ready",
		},
		ceilings: []ceiling{
			{CheckNeverReady, F, wording.Noun{One: "failure to become ready", Many: "failures to become ready"}},
			{CheckOOMKill, D, wording.RegularNoun("OOM kill")},
			{CheckCrashLoop, D, wording.RegularNoun("crash loop")},
			{CheckEvicted, D, wording.RegularNoun("eviction")},
			{CheckRestart, C, wording.RegularNoun("restart")},
			{CheckReadinessWait, B, wording.RegularNoun("readiness wait")},
		},
		Example: "pods.json",
		causes:  runtimeCauses, slot: runtimeSlot, unacceptable: func(f *Finding) bool { return f.Check == CheckNeverReady },
	},
	{
		Family: DataLayer, Name: "Data layer", Measure: "SQL statement match rate, or database mock match rate",
		Role: Advises, Rungs: Rungs{99, 97, 90, 80},
		Unit: wording.RegularNoun("statement"), passWord: "matched", failWord: "did not match",
		Example: "postgres.log --recording before.log",
		causes:  dataCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.DataLayer }),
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
	{
		Family: CodeCoverage, Name: "Code coverage", Measure: "Share of the executable changed lines that tests ran; with no change, of all lines",
		Role: Advises, Rungs: Rungs{90, 80, 65, 50}, Since: 2, Optional: true,
		Unit: wording.RegularNoun("line"), passWord: "of lines covered", failWord: "went uncovered",
		ceilings: []ceiling{{CheckFileNotMeasured, C, wording.Noun{One: "file not measured", Many: "files not measured"}}},
		causes:   codeCauses, slot: rateSlot(func(m *Measurements) **Rate { return &m.CodeCoverage }),
		ofChange: true, acceptedLeaveTotal: true, boundedByCount: func(*Finding) bool { return true },
	},
}

// Families returns the family table in scorecard order.
func Families() []FamilyInfo { return slices.Clone(familyTable) }

// StandardFamilies returns the families that every report has.
func StandardFamilies() []FamilyInfo {
	return slices.DeleteFunc(Families(), func(info FamilyInfo) bool { return info.Optional })
}

// Defaults returns the family's rules under a config that says nothing of it.
func (i *FamilyInfo) Defaults() FamilySettings {
	return FamilySettings{Role: i.Role, Floor: B, Weight: 1, Rungs: i.Rungs}
}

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

// Kind returns how a known family turns its measurement into a letter.
func (f Family) Kind() Kind { return f.info().Kind }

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
func (i *FamilyInfo) HasFindings() bool { return i.Kind != KindComparison }

// ceilingOf returns the ceiling that an open finding puts on the family, if it puts one.
func (i *FamilyInfo) ceilingOf(f *Finding) (ceiling, bool) {
	if i.bySeverity {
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

// FamilyList names families in a sentence.
func FamilyList(families []Family) string {
	names := make([]string, len(families))
	for i, family := range families {
		names[i] = family.Name()
	}
	return wording.List(names)
}

// FamilyNames lists the JSON names of the families, for an error.
func FamilyNames() string {
	names := make([]string, len(familyTable))
	for i, info := range familyTable {
		names[i] = string(info.Family)
	}
	return strings.Join(names, ", ")
}

// Cause says why a family has nothing to grade.
type Cause string

// The causes. Each belongs to the families whose list below holds it.
const (
	NoAssertions       Cause = "no_assertions"
	NoTransactions     Cause = "no_transactions"
	NoGoal             Cause = "no_goal"
	NoPercentile       Cause = "no_percentile"
	NoChaosRules       Cause = "no_chaos_rules"
	NothingMocked      Cause = "nothing_mocked"
	NoRuleFired        Cause = "no_rule_fired"
	NoFaultInRequest   Cause = "no_fault_in_request"
	NoSpec             Cause = "no_spec"
	SpecUnusable       Cause = "spec_unusable"
	NoCallChecked      Cause = "no_call_checked"
	NothingScanned     Cause = "nothing_scanned"
	ProductionNotAsked Cause = "production_not_looked_up"
	ProductionUnread   Cause = "production_not_loaded"
	NoProduction       Cause = "no_production_in_window"
	NoInboundCalls     Cause = "no_inbound_calls"
	NoCluster          Cause = "no_cluster"
	NoDatabase         Cause = "no_database"
	NoRecordedSQL      Cause = "no_recorded_statements"
	NoPrevious         Cause = "no_previous_report"
	OnlyOtherBuilds    Cause = "only_other_builds"
	NoCoverageReport   Cause = "no_coverage_report"
	NoLines            Cause = "no_lines"
	NothingToCover     Cause = "nothing_to_cover"
)

// A cause has a sentence that says what is missing and one that says what would grade the
// family. The first of a family's causes is the one for a report with no measurement of it.
type cause struct {
	name            Cause
	missing, remedy string
}

const noPreviousOfBuild = "No previous graded report of the same service and build in the trend window."

var (
	regressionCauses = []cause{
		{NoAssertions, "No assertions ran in this replay.", "Test results, such as JUnit XML, would grade it."},
	}
	performanceCauses = []cause{
		{NoTransactions, "No transactions were sent to the service.", "Latencies from a load test or replayed traffic would grade it."},
		{NoGoal, "There is no latency goal and no recorded p99.", "Set latency_goal_ms in the test config, or supply a recording to compare with."},
		{NoPercentile, "The evidence lacks the percentile that the latency goal names.", "Evidence that reports this percentile would grade it."},
	}
	resilienceCauses = []cause{
		{NoChaosRules, "The test config has no chaos rules.", "A run in which mocks inject faults would grade it."},
		{NothingMocked, "Nothing was mocked, so no fault could be injected.", "A run against mocks that inject faults would grade it."},
		{NoRuleFired, "No chaos rule fired.", "A run whose outbound calls meet an injected fault would grade it."},
		{NoFaultInRequest, "No fault fell inside an inbound request.", "The inbound traffic of the run in which the faults fired would grade it."},
	}
	specCauses = []cause{
		{NoSpec, "No spec is attached to the service.", "An OpenAPI document and the run's HTTP calls would grade it."},
		{SpecUnusable, "The spec could not be used.", "A valid OpenAPI 3.0 or 3.1 document would grade it."},
		{NoCallChecked, "No call could be checked against the spec.", "Answered inbound HTTP calls would grade it."},
	}
	securityCauses = []cause{
		{NothingScanned, "No HTTP calls were replayed to scan.", "HTTP traffic or a scanner's results would grade it."},
	}
	mockCauses = []cause{
		{NothingMocked, "Nothing was mocked in this replay.", "The calls that a mock server saw would grade it."},
	}
	coverageCauses = []cause{
		{ProductionNotAsked, "Production traffic was not looked up.", "A production access log and the run's HTTP calls would grade it."},
		{ProductionUnread, "Production traffic could not be loaded.", "A readable production access log would grade it."},
		{NoProduction, "There is no production traffic in the window.", "A more recent access log, or a longer coverage_window_days, would grade it."},
		{NoInboundCalls, "The replay sent no inbound calls.", "The run's HTTP traffic would grade it."},
	}
	runtimeCauses = []cause{
		{NoCluster, "The replay did not run in a Kubernetes cluster.", "The workload's pods or events would grade it."},
	}
	dataCauses = []cause{
		{NoDatabase, "The replay touched no database.", "The SQL statements of this run and of a recording would grade it."},
		{NoRecordedSQL, "There are no recorded statements to compare this run's with.", "The SQL statements of a recording would grade it."},
	}
	codeCauses = []cause{
		{NoCoverageReport, "No report of code coverage was given.", "A Go cover profile, lcov, Cobertura, JaCoCo or Clover would grade it."},
		{NoLines, "The coverage reports hold no executable line.", "A report with the lines of the source would grade it."},
		{NothingToCover, "The change has no executable line, so there is nothing to cover.", "That satisfies a config that requires it."},
	}
	trendCauses = []cause{
		{NoPrevious, noPreviousOfBuild, "The next report stored for this service, job and build will grade it."},
		{OnlyOtherBuilds, noPreviousOfBuild, "Another build has one: set trend_across_builds in the test config to compare with it."},
	}
)

// cause returns the family's sentences for a cause; for one it does not have, its first.
func (i *FamilyInfo) cause(name Cause) cause {
	for _, c := range i.causes {
		if c.name == name {
			return c
		}
	}
	return i.causes[0]
}
