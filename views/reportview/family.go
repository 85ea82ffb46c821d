package reportview

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/views/links"
	"shipgrade/views/ui"
)

// Family is one family's page on a report.
type Family struct {
	Info   grader.FamilyInfo
	Report *report.Report // with its measurements, less their findings
	// Grade is nil if the report has none.
	Grade       *grader.FamilyGrade
	Explanation []string
	Steps       []grader.LetterStep
	Tallies     grader.Tallies
	// Config is the one that the service uses now.
	Config string

	Filter       ui.Form
	ComparedWith string // the id of the report that new and gone refer to
	BaseBranch   string // that report's branch, if this one is on another
	Counts       grader.FindingCounts
	Findings     []grader.MarkedFinding
	Next         string
	Accepted     []AcceptedGroup
	AcceptedNext string
	History      []report.Summary // oldest first

	// EarlierTiming is, for a family of latencies, the measurement of the report compared with.
	EarlierTiming *grader.Timing

	// StillAccepted has the ids of those acceptances of the listed findings that have neither ended nor been reopened.
	StillAccepted map[string]bool
	MayAccept     bool
	Policy        grader.Policy
}

// AcceptedGroup is an acceptance with the findings it covered on one report.
type AcceptedGroup struct {
	Acceptance grader.Acceptance
	Count      int64
	Findings   []grader.MarkedFinding
}

func (f *Family) url(ctx context.Context, query url.Values) string {
	return links.WithQuery(links.Family(ctx, f.Report.ID, f.Info.Family), query) + "#findings"
}

func (f *Family) acceptURL(ctx context.Context, query url.Values) string {
	return links.WithQuery(links.URL(ctx, "reports", f.Report.ID, "accept"), query)
}

func (f *Family) state() string {
	if f.Filter.Get("state") == "" && f.Filter.Get("key") == "" {
		return "open"
	}
	return f.Filter.Get("state")
}

func (f *Family) open() int64 { return f.Counts.New + f.Counts.Still }

// states are the tabs above the findings. New, still there and gone need a report to compare with.
func (f *Family) states() []ui.Option {
	counted := func(value, label string, n int64) ui.Option {
		return ui.Option{Value: value, Label: label + " " + wording.Commas(n)}
	}
	list := []ui.Option{counted("open", "Open", f.open())}
	gone := "Gone"
	if !f.Tallies.Measured(f.Info.Family, "") {
		gone = "Not looked for"
	}
	if f.ComparedWith != "" {
		list = append(list, counted("new", "New", f.Counts.New), counted("still_there", "Still there", f.Counts.Still), counted("gone", gone, f.Counts.Gone))
	}
	return append(list, counted("accepted", "Accepted", f.Counts.Accepted))
}

func (f *Family) selectable(m *grader.MarkedFinding) bool {
	return f.MayAccept && f.state() != "gone" && !f.StillAccepted[m.Cover.AcceptanceID] && m.Finding.Acceptable(f.Info.Family)
}

func (f *Family) anySelectable() bool {
	return slices.ContainsFunc(f.Findings, func(m grader.MarkedFinding) bool { return f.selectable(&m) })
}

func severityClass(s grader.Severity) string {
	return map[grader.Severity]string{grader.Critical: "tag bad", grader.High: "tag bad", grader.Medium: "tag warn", grader.Low: "tag"}[s]
}

// sources returns the files that fed the family.
func (f *Family) sources() []grader.Source {
	return slices.DeleteFunc(slices.Clone(f.Report.Sources), func(s grader.Source) bool { return !slices.Contains(s.Families, f.Info.Family) })
}

// A timingRow is an endpoint's latency beside the base's p99.
type timingRow struct {
	grader.EndpointTiming
	previous *float64
}

// timings returns a row for the whole run, then one for each endpoint.
func (f *Family) timings(t *grader.Timing) []timingRow {
	before := cmp.Or(f.EarlierTiming, &grader.Timing{})
	previous := map[string]*float64{}
	for _, e := range before.Endpoints {
		previous[grader.WithoutParameterNames(e.Endpoint)] = e.Latency.P99
	}
	list := []timingRow{{previous: before.Latency.P99, EndpointTiming: grader.EndpointTiming{
		Endpoint: "All", Transactions: t.Transactions, NoResponse: t.NoResponse, Latency: t.Latency, Recorded: grader.Latency{P99: t.RecordedP99},
	}}}
	for _, e := range ui.FirstRows(t.Endpoints) {
		list = append(list, timingRow{EndpointTiming: e, previous: previous[grader.WithoutParameterNames(e.Endpoint)]})
	}
	return list
}

// showsFindings is true for Performance only where it has some, since most of its evidence can give none.
func (f *Family) showsFindings() bool {
	if f.Info.Kind == grader.KindLatency {
		return f.Counts != grader.FindingCounts{}
	}
	return f.Info.HasFindings() && (f.Report.Measurements.Has(f.Info.Family) || f.Counts.Gone > 0)
}

// A findingGroup is the findings of one page that call for the same kind of work.
type findingGroup struct {
	title    string // empty where the family has one kind only
	findings []*grader.MarkedFinding
}

func (f *Family) groups() (groups []findingGroup) {
	for i := range f.Findings {
		title := f.Findings[i].Finding.Remedy(f.Info.Family)
		at := slices.IndexFunc(groups, func(g findingGroup) bool { return g.title == title })
		if at < 0 {
			at, groups = len(groups), append(groups, findingGroup{title: title})
		}
		groups[at].findings = append(groups[at].findings, &f.Findings[i])
	}
	return groups
}
