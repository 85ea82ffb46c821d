package formats

import (
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/axe"
	"shipgrade/grader/formats/coverage"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/kube"
	"shipgrade/grader/formats/load"
	"shipgrade/grader/formats/logs"
	"shipgrade/grader/formats/native"
	"shipgrade/grader/formats/sarif"
	"shipgrade/grader/formats/tests"
	"shipgrade/grader/formats/traffic"
)

// Kind is a kind of file that can be read.
type Kind struct {
	Name  string
	Feeds []grader.Family
}

// The kinds that other code asks for by name.
const (
	KindVegeta     = "vegeta JSON lines"
	KindSARIF      = "SARIF"
	KindKubernetes = "Kubernetes pods or events"
	KindQuality    = "Quality JSON"
	KindAxe        = "axe-core JSON"
	kindHAR        = "HAR"
)

// A format is a row of the format table.
type format struct {
	Kind
	// extensions never recognize a file. They only tell that one which is empty or unreadable
	// was meant as evidence.
	extensions []string
	matches    func(*scan.Head) bool
	read       func(*scan.Source, *evidence.Sink) error
}

// formatTable is tried in order, and the first match wins.
var formatTable = []format{
	{Kind{"JUnit XML", testFamilies}, []string{".xml"}, tests.IsJUnit, tests.ReadJUnit},
	{Kind{"TRX", testFamilies}, []string{".trx"}, tests.IsTRX, tests.ReadTRX},
	{Kind{"NUnit 3 XML", testFamilies}, []string{".xml"}, tests.IsNUnit, tests.ReadNUnit},
	{Kind{"xUnit.net XML", testFamilies}, []string{".xml"}, tests.IsXUnit, tests.ReadXUnit},
	{Kind{"Jest or Vitest JSON", testFamilies}, []string{".json"}, tests.IsJest, tests.ReadJest},
	{Kind{"Playwright JSON", testFamilies}, []string{".json"}, tests.IsPlaywright, tests.ReadPlaywright},
	{Kind{kindHAR, trafficFamilies}, []string{".har"}, traffic.IsHAR, traffic.ReadHAR},
	{Kind{"proxymock RRPair Markdown", rrPairFamilies}, nil, traffic.IsRRPairMarkdown, traffic.ReadRRPairMarkdown},
	{Kind{"proxymock RRPair JSON", rrPairFamilies}, []string{".json"}, traffic.IsRRPairJSON, traffic.ReadRRPairJSON},
	{Kind{"k6 summary", loadFamilies}, []string{".json"}, load.IsK6Summary, load.ReadK6Summary},
	{Kind{"k6 JSON lines", loadFamilies}, []string{".json", ".ndjson", ".jsonl"}, load.IsK6Stream, load.ReadK6Stream},
	{Kind{"JMeter CSV", loadFamilies}, []string{".jtl"}, load.IsJMeterCSV, load.ReadJMeterCSV},
	{Kind{"JMeter XML", loadFamilies}, []string{".jtl"}, load.IsJMeterXML, load.ReadJMeterXML},
	{Kind{KindVegeta, loadFamilies}, []string{".json"}, load.IsVegeta, load.ReadVegeta},
	{Kind{"WireMock journal", []grader.Family{grader.MockFidelity, grader.Resilience, grader.Security}}, []string{".json"}, traffic.IsWireMock, traffic.ReadWireMock},
	{Kind{KindSARIF, []grader.Family{grader.Security}}, []string{".sarif"}, sarif.Matches, sarif.Read},
	{Kind{"Go cover profile", codeFamilies}, nil, coverage.IsGoProfile, coverage.ReadGoProfile},
	{Kind{"lcov", codeFamilies}, nil, coverage.IsLcov, coverage.ReadLcov},
	{Kind{"Clover XML", codeFamilies}, []string{".xml"}, coverage.IsClover, coverage.ReadClover},
	{Kind{"Cobertura XML", codeFamilies}, []string{".xml"}, coverage.IsCobertura, coverage.ReadCobertura},
	{Kind{"JaCoCo XML", codeFamilies}, []string{".xml"}, coverage.IsJaCoCo, coverage.ReadJaCoCo},
	{Kind{"Measurements JSON", measuredFamilies()}, []string{".json"}, native.IsMeasurements, native.ReadMeasurements},
	{Kind{KindKubernetes, []grader.Family{grader.RuntimeHealth}}, []string{".json"}, kube.Matches, kube.Read},
	{Kind{"PostgreSQL jsonlog", []grader.Family{grader.DataLayer}}, []string{".json"}, logs.IsPostgresJSON, logs.ReadPostgresJSON},
	{Kind{"PostgreSQL csvlog", []grader.Family{grader.DataLayer}}, nil, logs.IsPostgresCSV, logs.ReadPostgresCSV},
	// These two feed no family: they are for the Quality scorecard alone.
	{Kind{KindQuality, nil}, []string{".json"}, native.IsQuality, native.ReadQuality},
	{Kind{KindAxe, nil}, []string{".json"}, axe.Matches, axe.Read},
	// The rest but CTRF are known by any one line, so every other kind has its turn first. CTRF is the last
	// of the test results since it is made of the others, and of two formats the earlier names a test.
	{Kind{"go test -json", testFamilies}, []string{".json", ".jsonl"}, tests.IsGoTest, tests.ReadGoTest},
	{Kind{"TAP", testFamilies}, []string{".tap"}, tests.IsTAP, tests.ReadTAP},
	{Kind{"CTRF", testFamilies}, []string{".json"}, tests.IsCTRF, tests.ReadCTRF},
	{Kind{"PostgreSQL log", []grader.Family{grader.DataLayer}}, nil, logs.IsPostgresLog, logs.ReadPostgresLog},
	{Kind{"access log", []grader.Family{grader.Coverage}}, nil, logs.IsAccessLog, logs.ReadAccessLog},
}

// The families that each sort of file feeds.
var (
	testFamilies    = []grader.Family{grader.Regression}
	codeFamilies    = []grader.Family{grader.CodeCoverage}
	loadFamilies    = []grader.Family{grader.Performance, grader.Regression}
	trafficFamilies = []grader.Family{
		grader.Regression, grader.Performance, grader.SpecAdherence, grader.Security, grader.Coverage,
		grader.MockFidelity, grader.Resilience,
	}
	rrPairFamilies = append(slices.Clone(trafficFamilies), grader.DataLayer)
)

func measuredFamilies() (families []grader.Family) {
	for _, info := range grader.Families() {
		if info.Kind != grader.KindComparison {
			families = append(families, info.Family)
		}
	}
	return families
}

// Kinds lists the kinds of file that feed readiness.
func Kinds() (kinds []Kind) {
	for _, f := range formatTable {
		if len(f.Feeds) > 0 {
			kinds = append(kinds, Kind{f.Name, slices.Clone(f.Feeds)})
		}
	}
	return kinds
}

// KindNames lists the names of Kinds.
func KindNames() (names []string) {
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

// TestKindNames lists the kinds that hold a test runner's results.
func TestKindNames() (names []string) {
	for _, f := range formatTable {
		if slices.Equal(f.Feeds, testFamilies) {
			names = append(names, f.Name)
		}
	}
	return names
}
