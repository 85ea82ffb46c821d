package resilience

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

func TestRetriesAreCountedByAStatementsShapeAndNamedByItsDatabase(t *testing.T) {
	run, file := collect.NewRun(t.Context(), &collect.Request{}), &collect.Source{Role: collect.ThisRun}
	r, now, pass := New(run), time.Unix(1000, 0), evidence.Replay{Pass: 2, Chaos: true}
	run.Route(file)
	r.Listen(file)
	serve := func(path string, status, faults, others int) {
		now = now.Add(time.Second)
		for i := range faults + others {
			s := evidence.Statement{SQL: "SELECT a FROM t", Dependency: "db", Start: now, Replay: pass}
			if i < faults {
				s.SQL, s.Fault = "DELETE FROM t", &evidence.Fault{Name: "SQLSTATE 40001"}
			}
			testkit.Must(t, file.Sink.Statements.Send(s))
		}
		testkit.Must(t, file.Sink.Exchanges.Send(&evidence.Exchange{Method: http.MethodGet, URL: &url.URL{Path: path}, Status: status, Start: now, Millis: 5, Replay: pass}))
	}
	serve("/busy", http.StatusOK, 1, 20)
	serve("/stubborn", http.StatusOK, 20, 0)
	serve("/frail", http.StatusInternalServerError, 1, 0)
	got, err := r.Measure(&collect.Notices{})
	testkit.Must(t, err)
	collecttest.WantRateOf(t, got.Resilience, 1, 3, "1 error_passed_through: GET /frail · db (SQLSTATE 40001)", "1 unbounded_retries: GET /stubborn · db (SQLSTATE 40001)")
}
