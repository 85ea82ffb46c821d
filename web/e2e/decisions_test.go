package e2e

import (
	"net/http"
	"strconv"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/configs"
)

// fault is a finding in the body of an endpoint's response.
func fault(endpoint, field string, count int64) grader.Finding {
	return grader.Finding{Check: "body", Endpoint: endpoint, Field: field, Count: count}
}

// rateWith is a rate of 1,000 units, of which those in the findings failed.
func rateWith(findings ...grader.Finding) *grader.Rate {
	rate := &grader.Rate{Passed: 1000, Total: 1000, Findings: findings}
	for _, f := range findings {
		rate.Passed -= f.Count
	}
	return rate
}

func failingWith(findings ...grader.Finding) *grader.Measurements {
	return &grader.Measurements{Regression: rateWith(findings...)}
}

// keyAt returns the key of a family's nth weightiest finding.
func keyAt(r report.Report, family grader.Family, n int) string {
	return r.Measurements.Findings(family)[n].Key
}

// worst chooses the weightiest finding of Regression.
func worst(r report.Report) grader.Choice {
	return grader.Choice{Finding: keyAt(r, grader.Regression, 0)}
}

// daysOn is the date so many days after the epoch.
func daysOn(days int) string { return epoch.AddDate(0, 0, days).Format(time.DateOnly) }

// advanceTo moves the clock to the start of the day so many days after the epoch, plus an offset.
func (s *site) advanceTo(days int, offset time.Duration) {
	s.advance(epoch.Truncate(day).AddDate(0, 0, days).Add(offset).Sub(s.now()))
}

// terms accepts a choice until so many days after the epoch.
func terms(choice grader.Choice, days int) acceptances.Input {
	return acceptances.Input{Choice: choice, Owner: "payments team", Reason: "Known rounding change", Until: daysOn(days)}
}

func (c *client) tryAccept(r report.Report, in acceptances.Input) *reply {
	return c.api(http.MethodPost, "/reports/"+r.ID+"/acceptances", asJSON(in))
}

func (c *client) accept(r report.Report, in acceptances.Input) acceptances.Accepted {
	c.site.t.Helper()
	return decode[acceptances.Accepted](c.tryAccept(r, in).want(http.StatusCreated))
}

func (c *client) reopen(a acceptances.Accepted) *reply {
	return c.api(http.MethodDelete, "/acceptances/"+a.Acceptance.ID, "")
}

func (c *client) extend(a acceptances.Accepted, days int) *reply {
	return c.api(http.MethodPatch, "/acceptances/"+a.Acceptance.ID, asJSON(acceptances.ExtendInput{Until: daysOn(days)}))
}

func (c *client) withdraw(r report.Report) {
	c.site.t.Helper()
	c.api(http.MethodPost, "/reports/"+r.ID+"/withdraw", `{"reason": "Sent by mistake"}`).want(http.StatusOK)
}

// verdictOf sends measurements and returns their verdict.
func (c *client) verdictOf(m *grader.Measurements) grader.Verdict {
	c.site.t.Helper()
	return c.submit(run{m: m}).Readiness.Verdict
}

func (s *site) stored(name string) configs.Current {
	s.t.Helper()
	config, err := s.app.Configs.Get(s.t.Context(), app.Operator(), name)
	check(s.t, err)
	return config
}

// wantConfig fails unless the default config is what the document says.
func (s *site) wantConfig(document string) {
	s.t.Helper()
	want, err := config.Parse([]byte(document))
	check(s.t, err)
	equal(s.t, "the stored config", asJSON(s.stored("default").Config.Config), asJSON(want))
}

func lettersOf(card grader.Scorecard) map[grader.Family]grader.Letter {
	letters := map[grader.Family]grader.Letter{}
	for _, row := range card.Families {
		letters[row.Family] = row.Letter
	}
	return letters
}

// blames fails unless a reply is a 422 about the field.
func (r *reply) blames(field string) {
	r.t.Helper()
	if p := r.problem(http.StatusUnprocessableEntity); p.Errors.For(field) == "" {
		r.t.Errorf("%s: want %q blamed, got %v", r.request, field, p.Errors)
	}
}

// manyFaults is a run with n findings, each of which can be accepted by itself.
func manyFaults(n int) *grader.Measurements {
	findings := make([]grader.Finding, n)
	for i := range findings {
		findings[i] = fault("GET /a", "$.field"+strconv.Itoa(i), 1)
	}
	return failingWith(findings...)
}

// nth chooses one of Regression's findings.
func nth(r report.Report, n int) grader.Choice {
	return grader.Choice{Finding: keyAt(r, grader.Regression, n)}
}
