package evidence

import (
	"shipgrade/grader"
	"shipgrade/grader/quality"
)

// Sink takes the facts of one file. It has a feed for each kind of fact; the zero Sink drops them all.
type Sink struct {
	TestRuns  Feed[TestRun]
	TestCases Feed[TestCase]
	// TestParents are the tests that passed and have subtests, which are counted in their place.
	TestParents   Feed[TestCase]
	Exchanges     Feed[*Exchange]
	Statements    Feed[Statement]
	StatementLogs Feed[StatementLog]
	Accesses      Feed[Access]
	Pods          Feed[Pod]
	PodEvents     Feed[PodEvent]
	// SQLCalls are the statements that passed a port, with their answers, and the chatter between them.
	SQLCalls Feed[*SQLCall]
	// MockedCalls are those that are neither exchanges nor statements.
	MockedCalls Feed[MockedCall]

	LoadTests     Feed[LoadTest]
	LoadSamples   Feed[LoadSample]
	LoadChecks    Feed[LoadCheck]
	LoadSummaries Feed[LoadSummary]
	LoadOutcomes  Feed[LoadOutcome]

	CoverageReports Feed[*CoverageReport]

	ScanRuns    Feed[ScanRun]
	ScanResults Feed[ScanResult]
	Audits      Feed[Audit]
	Violations  Feed[Violation]
	// Reviews are a team's own Quality evidence, checked but not yet masked.
	Reviews Feed[*quality.Evidence]
	// Measurements come from a team's own collector, already normalized.
	Measurements Feed[*grader.Measurements]
	// Notices are sentences about the file that move no letter.
	Notices Feed[string]
}

// Feed carries facts of one kind from a reader to the collectors that asked for them.
type Feed[Fact any] struct {
	listeners []func(Fact) error
}

// Listen has take called with every fact. An error from it ends the reading.
func (f *Feed[Fact]) Listen(take func(Fact) error) {
	f.listeners = append(f.listeners, take)
}

// Send hands a fact to each listener. They may keep it, so a reader must not reuse its memory.
func (f *Feed[Fact]) Send(fact Fact) error {
	for _, take := range f.listeners {
		if err := take(fact); err != nil {
			return err
		}
	}
	return nil
}
