package e2e

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/configs"
	"shipgrade/web/wire"
)

// Numbers of 1,000 tests that pass, named for the letter they earn. Regression's floor is B.
const (
	passA = 1000
	passB = 980
	passC = 979
	passF = 0
)

// tests is 1,000 tests whose failures, if any, are one finding.
func tests(passed int64) *grader.Measurements {
	rate := &grader.Rate{Passed: passed, Total: 1000}
	if passed < rate.Total {
		rate.Findings = []grader.Finding{{Check: "body", Endpoint: "GET /orders/{id}", Field: "$.total", Count: rate.Total - passed}}
	}
	return &grader.Measurements{Regression: rate}
}

// everyFamily is blocked by Regression at C, with Runtime health, which advises, at C and
// Security, which is Off, at D.
func everyFamily() *grader.Measurements {
	m := tests(960)
	m.Performance = &grader.Timing{
		Transactions: 1204, NoResponse: 2, Latency: grader.Latency{P50: new(80.25), P99: new(390.0)}, RecordedP99: new(398.0),
	}
	m.Resilience, m.SpecAdherence = &grader.Rate{Passed: 24, Total: 24}, &grader.Rate{Passed: 99, Total: 100}
	m.MockFidelity, m.Coverage = &grader.Rate{Passed: 99, Total: 100}, &grader.Rate{Passed: 75, Total: 100}
	m.Security = &grader.Scan{Scanned: 1204, Findings: []grader.Finding{{Check: "cookie_flags", Severity: grader.High, Count: 1}}}
	m.RuntimeHealth = &grader.Runtime{Findings: []grader.Finding{{Check: grader.CheckRestart, Count: 2}}}
	m.DataLayer = &grader.Rate{Passed: 50, Total: 50}
	return m
}

// A run is a report to send. Its service is "orders" unless it says otherwise, and it stays
// running if it has no measurements.
type run struct {
	service, build, branch, job, rerunOf string
	started                              time.Time
	ungraded                             bool
	m                                    *grader.Measurements
}

func (r run) json() string {
	in := wire.SubmitInput{
		Labels:    grader.Labels{Service: cmp.Or(r.service, "orders"), Build: r.build, Branch: r.branch, Job: r.job},
		StartedAt: r.started, RerunOf: r.rerunOf, Evidence: grader.Evidence{Measurements: r.m},
	}
	if r.ungraded {
		in.Grade = new(false)
	}
	return asJSON(in)
}

// submit sends a run that the server must store.
func (c *client) submit(r run) report.Report {
	c.site.t.Helper()
	return decode[report.Report](c.api(http.MethodPost, "/reports", r.json()).want(http.StatusCreated))
}

func (c *client) report(id string) report.Report {
	c.site.t.Helper()
	return decode[report.Report](c.api(http.MethodGet, "/reports/"+id, "").want(http.StatusOK))
}

func (c *client) finish(id string, in wire.FinishInput) *reply {
	return c.api(http.MethodPost, "/reports/"+id+"/finish", asJSON(in))
}

func completed(m *grader.Measurements) wire.FinishInput {
	return wire.FinishInput{Status: report.Completed, Evidence: grader.Evidence{Measurements: m}}
}

type reportList struct {
	Reports []report.Report `json:"reports"`
	Next    *string         `json:"next"`
}

func (c *client) reports(query string) reportList {
	c.site.t.Helper()
	return decode[reportList](c.api(http.MethodGet, "/reports?"+query, "").want(http.StatusOK))
}

// update changes the store directly, to set a scene.
func (s *site) update(fn func(*db.Tx) error) {
	s.t.Helper()
	check(s.t, s.store.Update(s.t.Context(), fn))
}

// configure saves JSON or YAML as the next version of the default config.
func (s *site) configure(document string) *site {
	s.t.Helper()
	parsed, err := config.Parse([]byte(document))
	check(s.t, err)
	s.update(func(tx *db.Tx) error {
		config, err := tx.Config(s.t.Context(), db.DefaultConfig)
		if err != nil {
			return err
		}
		config.Version, config.Config = config.Version+1, parsed
		return tx.SaveConfig(s.t.Context(), &config)
	})
	return s
}

// wantNothingStored fails if there is a service, without which there is no report either.
func (s *site) wantNothingStored() {
	s.t.Helper()
	services, err := s.app.Services.Names(s.t.Context(), app.Operator())
	check(s.t, err)
	if len(services) > 0 {
		s.t.Errorf("stored the services %+v, want none", services)
	}
}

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
func worst(r report.Report) grader.Choice { return nth(r, 0) }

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
