package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/grader/testkit"
	"shipgrade/web/app"
	"shipgrade/web/benchdata"
	"shipgrade/web/wire"
)

// A shape is a site that is large in one way, by a size.
type shape struct {
	*site
	size int
	// sent counts the reports, and last is the newest.
	sent int
	last *report.Report
}

type shapes [2]*shape

// newShapes fills a site for each of two sizes.
func newShapes(b *testing.B, small, large int, fill func(*shape)) (pair shapes) {
	for i, size := range []int{small, large} {
		pair[i] = &shape{site: newSite(b, dbtest.New(b)), size: size}
		fill(pair[i])
	}
	return pair
}

// compare sets the cost of some work at the larger size against that at the smaller. Prepare is not timed.
func (pair shapes) compare(b *testing.B, name string, prepare func(*testing.B, *shape), work func(*testing.B, *shape) int) {
	b.Run(name, func(b *testing.B) {
		benchdata.CompareAt(b, [2]int64{int64(pair[0].size), int64(pair[1].size)}, 3, func(i int) func() int {
			prepare(b, pair[i])
			return func() int { return work(b, pair[i]) }
		})
	})
}

func asItIs(*testing.B, *shape) {}

// get asks for a page, in which %s is the newest report.
func get(path string) func(*testing.B, *shape) int {
	return func(b *testing.B, s *shape) int {
		return s.send(b, http.MethodGet, strings.ReplaceAll(path, "%s", s.last.ID), "")
	}
}

// submit sends a report whose findings each have an endpoint of their own. Any one of them blocks it.
func (s *shape) submit(b *testing.B, labels grader.Labels, findings int) int {
	rate := &grader.Rate{Passed: 1, Total: 1 + int64(findings)}
	for i := range findings {
		rate.Findings = append(rate.Findings, grader.Finding{Check: "body", Endpoint: fmt.Sprintf("GET /area%d/items", i), Field: fmt.Sprint("$.field", i), Count: 1})
	}
	labels.Service = cmp.Or(labels.Service, benchdata.Service)
	in := &wire.SubmitInput{Labels: labels, Evidence: grader.Evidence{Measurements: &grader.Measurements{Regression: rate}}}
	sent, err := s.app.Grading.Submit(b.Context(), app.Operator(), in, app.Retry{})
	testkit.Must(b, err)
	s.last, s.sent = sent, s.sent+1
	return 0
}

// accept stores acceptances for the newest report's service, which end on different days. It goes past
// the workflow, which would grade the report again for each.
func (s *shape) accept(b *testing.B, matches ...grader.Match) {
	testkit.Must(b, app.Write(b.Context(), s.app.Acceptances.Env, func(tx *db.Tx) error {
		service, err := tx.Service(b.Context(), s.last.Service)
		for i := 0; err == nil && i < len(matches); i++ {
			var made db.EncodedAcceptance
			made, err = db.EncodeAcceptance(db.Acceptance{ServiceID: service.ID, Acceptance: grader.Acceptance{
				ID: db.NewID(), Match: matches[i], ReportID: s.last.ID, Owner: benchdata.Team, Reason: "Sample data",
				Until: benchdata.End.AddDate(0, 0, 5+i%80).Format(time.DateOnly), CreatedAt: benchdata.End.Add(time.Duration(i) * time.Millisecond),
			}})
			err = cmp.Or(err, tx.CreateAcceptance(b.Context(), &made))
		}
		return err
	}))
}

// acceptEach gives each finding of the newest report an acceptance of its own, of every kind in turn.
func (s *shape) acceptEach(b *testing.B) {
	var matches []grader.Match
	for i, f := range s.last.Measurements.Regression.Findings {
		m := []grader.Match{
			{Kind: grader.AcceptFindings},
			{Kind: grader.AcceptGlob, Glob: strings.Replace(f.Path(), "items", "**", 1)},
			{Kind: grader.AcceptField, Check: f.Check, Field: f.Field},
			{Kind: grader.AcceptCheck, Check: f.Check, Endpoint: f.Endpoint},
		}[i%4]
		m.Family, m.Title, m.Counts = grader.Regression, f.Title(), map[string]int64{f.Key: f.Count}
		matches = append(matches, m)
	}
	s.accept(b, matches...)
}

// acceptAnother outdates every forecast of the service.
func acceptAnother(b *testing.B, s *shape) {
	s.accept(b, grader.Match{Kind: grader.AcceptGlob, Family: grader.Regression, Glob: "/" + db.NewID()})
}

// BenchmarkAcceptances has as many acceptances as findings. Ten times both should cost ten times at most.
func BenchmarkAcceptances(b *testing.B) {
	submit := func(b *testing.B, s *shape) int { return s.submit(b, grader.Labels{Build: fmt.Sprint(s.sent)}, s.size) }
	pair := newShapes(b, 500, 5000, func(s *shape) {
		s.submit(b, grader.Labels{Build: "a"}, s.size)
		s.acceptEach(b)
		s.submit(b, grader.Labels{Build: "b"}, s.size)
	})
	pair.compare(b, "Submit", asItIs, submit)
	pair.compare(b, "HomeAfterAnAcceptance", acceptAnother, get("/"))
	pair.compare(b, "Home", asItIs, get("/"))
	pair.compare(b, "Family", asItIs, get("/reports/%s/families/regression"))
	pair.compare(b, "Compare", asItIs, get("/reports/%s/compare"))
	pair.compare(b, "Ledger", asItIs, get("/acceptances"))
}

// BenchmarkServices has services with three jobs and an acceptance each. Home shows 50 of them at either size.
func BenchmarkServices(b *testing.B) {
	pair := newShapes(b, 200, 2000, func(s *shape) {
		for n := range s.size {
			for _, job := range []string{"unit", "e2e", "scan"} {
				s.submit(b, grader.Labels{Service: fmt.Sprint("service-", n), Build: "a", Job: job}, 1)
			}
			s.acceptEach(b)
		}
	})
	pair.compare(b, "Home", asItIs, get("/"))
	pair.compare(b, "Reports", asItIs, get("/reports"))
}

// BenchmarkJobs has builds of many results with 20 findings each: jobs, or the legs of one job.
func BenchmarkJobs(b *testing.B) {
	for _, part := range []string{"Job", "Leg"} {
		submit := func(b *testing.B, s *shape) int {
			build, name := fmt.Sprint(min(s.sent/s.size, 1)), fmt.Sprint("part-", s.sent%s.size)
			if part == "Leg" {
				return s.submit(b, grader.Labels{Build: build, Commit: build, Pipeline: build, Leg: name}, 20)
			}
			return s.submit(b, grader.Labels{Build: build, Commit: build, Pipeline: build, Job: name}, 20)
		}
		pair := newShapes(b, 30, 300, func(s *shape) {
			for range 2 * s.size {
				submit(b, s)
			}
		})
		pair.compare(b, part+"s/HomeAfterAnAcceptance", acceptAnother, get("/"))
		for _, s := range pair {
			s.acceptEach(b)
		}
		pair.compare(b, part+"s/HomeAfterAllAreAccepted", acceptAnother, get("/"))
		pair.compare(b, part+"s/Home", asItIs, get("/"))
		pair.compare(b, part+"s/Submit", asItIs, submit)
	}
}

// BenchmarkUnlabelledBranches has pull requests whose reports name neither a build nor a commit.
func BenchmarkUnlabelledBranches(b *testing.B) {
	submit := func(b *testing.B, s *shape) int {
		return s.submit(b, grader.Labels{Branch: fmt.Sprint("pr-", s.sent)}, 1)
	}
	pair := newShapes(b, 100, 1000, func(s *shape) {
		s.submit(b, grader.Labels{Branch: "main"}, 1)
		for range s.size {
			submit(b, s)
		}
	})
	pair.compare(b, "Submit", asItIs, submit)
	pair.compare(b, "Home", asItIs, get("/"))
}

// BenchmarkRolloutInBuild has a current build with a Rollout result of many scenarios.
func BenchmarkRolloutInBuild(b *testing.B) {
	submit := func(b *testing.B, s *shape) int { return s.submit(b, grader.Labels{Build: "a"}, 0) }
	pair := newShapes(b, 10, 1000, func(s *shape) {
		in := &wire.RolloutInput{Labels: grader.Labels{Service: benchdata.Service, Build: "a"}}
		for i := range s.size {
			in.Scenarios = append(in.Scenarios, rollout.Scenario{Name: fmt.Sprint("scenario ", i), BaselineFrames: 400, CandidateFrames: 400, MatchedFrames: 400})
		}
		_, err := s.app.Rollouts.Submit(b.Context(), app.Operator(), in, app.Retry{})
		testkit.Must(b, err)
		submit(b, s)
	})
	pair.compare(b, "Submit", asItIs, submit)
	pair.compare(b, "Home", asItIs, get("/"))
}
