package grader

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
