package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/web/app"
)

// openFormat opens a copy of a database that a released version wrote, with the demo's sample
// history in it. These files are never written again: a new format adds one of its own.
func openFormat(t *testing.T, version int) *backend {
	packed, err := os.Open(fmt.Sprintf("testdata/format-%d.db.gz", version))
	check(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	check(t, err)
	content, err := io.ReadAll(unpacked)
	check(t, err)
	return openBackend(t, write(t, t.TempDir(), "old.db", string(content)))
}

// inventory lists the reports, acceptances and configs of a database, and the decision on each
// build, whose bundle must still verify.
func (b *backend) inventory() string {
	var lines strings.Builder
	ctx, by := b.t.Context(), app.Operator()
	reports, err := b.app.Summaries(ctx, by, app.ReportQuery{Limit: 200})
	check(b.t, err)
	decided := map[grader.Labels]bool{}
	for _, r := range reports.Items {
		fmt.Fprint(&lines, r.ID, " ", r.Service, " ", r.Build, " ", r.Verdict, " ", grader.ScoreText(r.Score))
		whole := b.whole(r.ID)
		for _, row := range whole.Readiness.Families {
			fmt.Fprintf(&lines, " %s:%d", row.Letter, len(whole.Measurements.Findings(row.Family)))
		}
		fmt.Fprintln(&lines)
		if build := (grader.Labels{Service: r.Service, Build: r.Build}); !decided[build] {
			decided[build] = true
			bundle, err := b.app.Bundle(ctx, by, r.Service, app.ReleaseQuery{Build: r.Build})
			check(b.t, err)
			equal(b.t, "differences in the bundle of "+r.Service+" "+r.Build, bundle.Verify("a later version"), nil)
			fmt.Fprintln(&lines, "release", r.Service, r.Build, bundle.Decision.Verdict, len(bundle.Quality), len(bundle.Rollout))
		}
	}
	ledger, err := b.app.Ledger(ctx, by, app.LedgerQuery{State: "all"})
	check(b.t, err)
	for _, a := range ledger.Items {
		fmt.Fprintln(&lines, "acceptance", a.ID, a.Service, a.Until, a.Reason)
	}
	configs, err := b.app.Configs(ctx, by)
	check(b.t, err)
	for _, c := range configs {
		fmt.Fprintln(&lines, "config", c.Name, c.Version, c.Services, c.Settings().Families[grader.Regression].Rungs)
	}
	return lines.String()
}

func TestADatabaseOfEveryReleasedFormatOpensWhole(t *testing.T) {
	for _, version := range []int{7} {
		equal(t, "what it holds", openFormat(t, version).inventory(), read(t, fmt.Sprintf("testdata/format-%d.txt", version)))
	}
}
