//go:build browser

package e2e

import (
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/wire"
)

func TestBrowserKeepsLongNamesWithinTheLedgerTheAuditLogAndTheTimeline(t *testing.T) {
	d, ctx, long := newDashboard(t), t.Context(), strings.Repeat("Wordwithoutabreak", 11)
	by, labels := app.Operator(), grader.Labels{Service: "orders", Build: "v1"}
	by.Name = long + "@example.com"
	failed := &grader.Rate{Total: 1, Findings: []grader.Finding{{Check: "body", Endpoint: "GET /a", Count: 1}}}
	r, err := d.app.Grading.Submit(ctx, by, &wire.SubmitInput{Labels: labels, Evidence: grader.Evidence{Measurements: &grader.Measurements{Regression: failed}}}, app.Retry{})
	clitest.Check(t, err)
	_, err = d.app.Acceptances.Accept(ctx, by, r.ID, acceptances.Input{
		Choice: grader.Choice{Finding: r.Measurements.Regression.Findings[0].Key}, Owner: long, Reason: long, Until: time.Now().AddDate(0, 0, 7).Format(time.DateOnly),
	})
	clitest.Check(t, err)
	in := &wire.IterationInput{Labels: labels, RunLabels: wire.RunLabels{Run: long[:100]}}
	in.Issues = []quality.Issue{}
	iteration, err := d.app.Quality.Submit(ctx, by, in, app.Retry{})
	clitest.Check(t, err)
	_, err = d.app.Quality.AddNote(ctx, by, iteration.Run.ID, qualityruns.NoteInput{Text: long})
	clitest.Check(t, err)

	b := newTab(t, d.url)
	b.open(d.setupLink(t))
	b.signIn()
	for _, path := range []string{"/acceptances", "/audit", "/quality/runs/" + iteration.Run.ID} {
		b.open(path)
		b.awaitText("main table", by.Name)
		b.audit(path)
		clitest.Equal(t, "a table that its card cuts off on "+path,
			evaluate[bool](b, `[...document.querySelectorAll("main table")].some((t) => t.offsetWidth > t.parentElement.offsetWidth)`), false)
	}
}
