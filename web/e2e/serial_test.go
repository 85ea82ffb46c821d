package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/wire"
)

// A trial is a new service with a config of the same name, on which some requests are to meet.
type trial struct {
	*client
	name string
}

// A contest prepares a trial and returns the requests.
type contest func(trial) []func() *reply

func (tr trial) run(build string, m *grader.Measurements) run {
	return run{service: tr.name, build: build, m: m}
}

func (tr trial) calling(method, path, body string) func() *reply {
	return func() *reply { return tr.api(method, path, body) }
}

func (tr trial) submitting(key string, r run) func() *reply {
	return func() *reply { return tr.with("Idempotency-Key", key).api(http.MethodPost, "/reports", r.json()) }
}

func (tr trial) finishing(key, id string, in wire.FinishInput) func() *reply {
	return func() *reply { return tr.with("Idempotency-Key", key).finish(id, in) }
}

func (tr trial) accepting(r report.Report, finding int) func() *reply {
	return tr.calling(http.MethodPost, "/reports/"+r.ID+"/acceptances", asJSON(acceptances.Input{
		Choice: grader.Choice{Finding: keyAt(r, grader.Regression, finding)}, Owner: "payments", Reason: "Known", Until: daysOn(10),
	}))
}

func (tr trial) saving(document string) func() *reply {
	return tr.calling(http.MethodPut, "/configs/"+tr.name, document)
}

func (tr trial) sharding(number int, passed int64) func() *reply {
	return func() *reply {
		return tr.sendShard(number, 3, tests(passed), func(in *wire.SubmitInput) { in.Service = tr.name })
	}
}

func twoFaults() *grader.Measurements {
	return failingWith(fault("GET /a", "first", 30), fault("GET /a", "second", 25))
}

var contests = map[string]contest{
	"finishes of one report": func(tr trial) []func() *reply {
		id := tr.submit(tr.run("v1", nil)).ID
		return []func() *reply{
			tr.finishing(tr.name, id, completed(tests(passA))), tr.finishing(tr.name, id, completed(tests(passA))),
			tr.finishing("", id, completed(tests(passF))), tr.finishing("", id, wire.FinishInput{Status: report.Canceled}),
		}
	},
	"finishes that are each other's previous report": func(tr trial) (requests []func() *reply) {
		for i, passed := range []int64{passA, passB, passC, passF} {
			requests = append(requests, tr.finishing("", tr.submit(tr.run(fmt.Sprint("v", i), nil)).ID, completed(tests(passed))))
		}
		return requests
	},
	"acceptances, a finish and a withdrawal": func(tr trial) []func() *reply {
		first, next := tr.submit(tr.run("v1", twoFaults())), tr.submit(tr.run("v2", nil))
		return []func() *reply{
			tr.accepting(first, 0), tr.accepting(first, 1), tr.finishing("", next.ID, completed(twoFaults())),
			tr.calling(http.MethodPost, "/reports/"+first.ID+"/withdraw", `{"reason": "Wrong files"}`),
		}
	},
	"reopenings, an extension and a report": func(tr trial) []func() *reply {
		made := decode[acceptances.Accepted](tr.accepting(tr.submit(tr.run("v1", tests(960))), 0)().want(http.StatusCreated))
		path := "/acceptances/" + made.Acceptance.ID
		return []func() *reply{
			tr.calling(http.MethodDelete, path, ""), tr.calling(http.MethodDelete, path, ""),
			tr.calling(http.MethodPatch, path, asJSON(acceptances.ExtendInput{Until: daysOn(20)})), tr.submitting("", tr.run("v2", tests(960))),
		}
	},
	"config saves and a report": func(tr trial) []func() *reply {
		return []func() *reply{
			tr.saving(`{"version": 1, "comment": "first"}`), tr.saving(`{"version": 1, "comment": "second"}`),
			tr.saving(`{"collection": {"merge_retries": true}}`), tr.submitting("", tr.run("v1", tests(passB))),
		}
	},
	"one Idempotency-Key": func(tr trial) []func() *reply {
		ready, failed := tr.submitting(tr.name, tr.run("v1", tests(passA))), tr.submitting(tr.name, tr.run("v1", tests(passF)))
		return []func() *reply{ready, ready, failed, failed}
	},
	"shards, one of them twice": func(tr trial) []func() *reply {
		return []func() *reply{tr.sharding(1, passA), tr.sharding(2, passB), tr.sharding(3, passA), tr.sharding(3, passF)}
	},
}

func TestSimultaneousRequestsEndAsSomeOrderOfThemWould(t *testing.T) {
	for name, prepare := range contests {
		t.Run(name, func(t *testing.T) {
			admin, trials := newSite(t).token(app.Admin), 0
			outcome := func(send func(requests []func())) string {
				trials++
				return newTrial(admin, fmt.Sprintf("trial-%03d", trials)).outcome(prepare, send)
			}
			serial := map[string]bool{}
			for _, order := range orders(4) {
				serial[outcome(inOrder(order))] = true
			}
			if len(serial) < 2 {
				t.Fatal("every order ends alike, so the requests do not meet")
			}
			for range 10 {
				if got := outcome(atOnce); !serial[got] {
					equal(t, "the outcome, beside the nearest of any order", got, nearest(got, slices.Collect(maps.Keys(serial))))
					break
				}
			}
		})
	}
}

// nearest returns the text that agrees with got for longest.
func nearest(got string, texts []string) string {
	agreed := func(text string) (n int) {
		for n < min(len(got), len(text)) && got[n] == text[n] {
			n++
		}
		return n
	}
	return slices.MaxFunc(texts, func(a, b string) int { return agreed(a) - agreed(b) })
}

// orders returns every permutation of the numbers below n.
func orders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, rest := range orders(n - 1) {
		for place := range n {
			all = append(all, slices.Insert(slices.Clone(rest), place, n-1))
		}
	}
	return all
}

func inOrder(order []int) func([]func()) {
	return func(requests []func()) {
		for _, i := range order {
			requests[i]()
		}
	}
}

func atOnce(requests []func()) {
	var all sync.WaitGroup
	start := make(chan struct{})
	for _, request := range requests {
		all.Go(func() {
			<-start
			request()
		})
	}
	close(start)
	all.Wait()
}

func newTrial(admin *client, name string) trial {
	tr := trial{admin, name}
	tr.saving(`{}`)().want(http.StatusOK)
	tr.site.update(func(tx *db.Tx) error {
		return tx.SaveService(tr.site.t.Context(), db.Service{ID: db.NewID(), Name: name, Config: name, DefaultBranch: "main"})
	})
	return tr
}

// outcome is every reply and all that is stored afterwards, but for the trial's own name and ids.
func (tr trial) outcome(prepare contest, send func([]func())) string {
	requests := prepare(tr)
	replies, calls := make([]string, len(requests)), make([]func(), len(requests))
	for i, request := range requests {
		calls[i] = func() {
			r := request()
			replies[i] = fmt.Sprint(r.status, " ", r.body)
			if r.status >= http.StatusInternalServerError {
				tr.site.t.Errorf("%s: %s", r.request, replies[i])
			}
		}
	}
	send(calls)
	return numberIDs(strings.ReplaceAll(strings.Join(slices.Concat(replies, tr.stored()), ""), tr.name, "trial"))
}

func (tr trial) stored() (state []string) {
	paths := []string{"/acceptances?state=all&service=" + tr.name, "/configs/" + tr.name + "/versions"}
	for _, r := range tr.reports("service=" + tr.name).Reports {
		paths = append(paths, "/reports/"+r.ID, "/reports/"+r.ID+"/grades")
	}
	for _, path := range paths {
		state = append(state, tr.get(wire.Prefix+path).want(http.StatusOK).body)
	}
	log, err := tr.site.app.AuditLog(tr.site.t.Context(), app.Operator(), app.HistoryQuery{})
	check(tr.site.t, err)
	for _, line := range log.Items {
		if strings.Contains(line.Subject+line.Detail, tr.name) {
			state = append(state, line.Action+" "+line.Detail+"\n")
		}
	}
	return state
}

var (
	rowID   = regexp.MustCompile(`\b[0-9a-f]{24}\b`)
	shortID = regexp.MustCompile(`\b[0-9a-f]{4}\.\.\.`)
)

// numberIDs replaces each random id by its rank of first appearance, and drops those that a sentence abridges.
func numberIDs(text string) string {
	var seen []string
	return rowID.ReplaceAllStringFunc(shortID.ReplaceAllString(text, "..."), func(id string) string {
		if !slices.Contains(seen, id) {
			seen = append(seen, id)
		}
		return fmt.Sprint("id", slices.Index(seen, id))
	})
}
