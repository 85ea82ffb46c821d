package render

import (
	"cmp"
	"fmt"
	"strings"

	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

// listedRows is how many scenarios, and how many rows of a gate, the terminal shows; --json has all.
const listedRows = 20

// RolloutText words a result for a terminal or a CI log.
func RolloutText(r *rollout.Record, colour bool) string {
	p, card := &printer{colour: colour}, &r.Scorecard
	p.linef("%s", p.paint(verdictStyle(card.Verdict.Readiness()), string(card.Verdict)))
	p.linef("%s", card.Reason)
	for _, warning := range r.Cautions() {
		p.linef("  %s %s", p.paint(yellow, "!"), warning)
	}
	if next := card.NextStep(); next != "" {
		p.linef("%s", next)
	}
	firstRows(p, "Scenarios", r.Scenarios(), p.scenario)
	firstRows(p, "Benchmark gate: "+card.BenchmarkStatus.Label(), r.GateRows(), func(row rollout.Row) {
		p.linef("  %-8s  %s: %s, limit %s", row.Status.Label(), row.Name, row.Measured, row.Limit)
	})
	if g := r.Evidence.Gate; g != nil {
		name := func(name string) { p.linef("  %s", name) }
		firstRows(p, "Benchmarks that ran only before", g.OnlyBefore, name)
		firstRows(p, "Benchmarks that ran only after", g.OnlyAfter, name)
	}
	p.runtime(&r.Evidence)
	if r.URL != "" {
		p.linef("\n%s", r.URL)
	}
	return p.String()
}

func firstRows[T any](p *printer, title string, rows []T, show func(T)) {
	if len(rows) > 0 {
		p.heading(title)
	}
	for _, row := range rows[:min(len(rows), listedRows)] {
		show(row)
	}
	p.more("  ", int64(len(rows)-listedRows))
}

func (p *printer) scenario(s rollout.Judged) {
	tone := map[rollout.Outcome]style{rollout.Matched: green, rollout.Diverged: red, rollout.Empty: yellow}[s.Outcome]
	p.linef("  %s  %s: %s", p.paint(tone, fmt.Sprintf("%-8s", s.Outcome)), s.Name, s.Account())
	if d := s.First; d != nil {
		const indent = "            "
		side := func(frame *string) string {
			if frame == nil {
				return p.paint(faint, "(no such frame)")
			}
			return "| " + strings.ReplaceAll(*frame, "\n", "\n"+indent+"          | ")
		}
		p.linef(indent+"%s", strings.TrimSuffix("First at frame "+wording.Commas(d.Frame)+": "+d.Where, ": "))
		p.linef(indent+"baseline  %s", side(d.Baseline))
		p.linef(indent+"candidate %s", side(d.Candidate))
		if note := d.Note(); note != "" {
			p.linef(indent+"%s", note)
		}
	}
}

func (p *printer) runtime(e *rollout.Evidence) {
	if e.Queue != nil || e.Runtime != (rollout.Runtime{}) {
		p.heading("Runtime")
	}
	if r := e.Runtime; r != (rollout.Runtime{}) {
		p.linef("  Lane: requested %s, resolved %s, policy %s", cmp.Or(r.RequestedLane, "-"), cmp.Or(r.ResolvedLane, "-"), cmp.Or(r.RolloutPolicy, "-"))
	}
	if q := e.Queue; q != nil {
		p.linef("  Queue: %d enqueued, %d processed, %d dropped, %d in flight, high water %d", q.Enqueued, q.Processed, q.Dropped, q.InFlight, q.HighWater)
	}
}
