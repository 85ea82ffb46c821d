package datalayer

import (
	"net/http"
	"regexp"
	"slices"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/sqlshape"
)

var (
	commitShape   = regexp.MustCompile(`(?i)^(?:commit|end)\b`)
	rollbackShape = regexp.MustCompile(`(?i)^(?:rollback|abort)(?: work| transaction)?$`)
)

// writeCheck finds the writes that a build left out. A mock answers later reads as if they had been made, so no
// answer can show the loss.
type writeCheck struct {
	// essential holds the shapes that write, and that the recording has only within calls that ask for a change. Any
	// other may be bookkeeping, which a service throttles or puts off.
	essential map[string]bool
	// writing holds the recorded calls that ran one.
	writing map[*call]bool
}

func newWriteCheck(recorded map[string]runs) *writeCheck {
	w := &writeCheck{essential: map[string]bool{}, writing: map[*call]bool{}}
	for shape, r := range recorded {
		if !sqlshape.Writes(shape) || slices.ContainsFunc(r.later, func(s *statement) bool { return !s.withinChange() }) {
			continue
		}
		w.essential[shape] = true
		for _, s := range r.later {
			for _, c := range s.causes {
				w.writing[c] = true
			}
		}
	}
	return w
}

func (s *statement) withinChange() bool {
	return slices.ContainsFunc(s.causes, func(c *call) bool { return c.changes && !s.start.After(c.end) })
}

func asksForChange(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

// lost returns a finding for each endpoint whose calls left out some writes, or their COMMIT, and still answered
// with the recorded status. A call with another status is Regression's to name.
func (w *writeCheck) lost(j *passJudge, shape string, recorded runs, missing map[endpointName][]*statement) (findings []grader.Finding) {
	switch commits := commitShape.MatchString(shape); {
	case commits && len(missing) == 0:
		missing = rolledBack(recorded.later, j.pass)
	case !commits && !w.essential[shape]:
		return nil
	}
	for name, statements := range missing {
		statements, _ = split(statements, func(s *statement) bool {
			return s.failure.Value().Text == "" && !j.pass.observed[s.dependency] && slices.ContainsFunc(s.causes, func(c *call) bool {
				return w.writing[c] && j.twins[c.twin].status == c.status
			})
		})
		if len(statements) > 0 {
			f := grader.Finding{
				Check: grader.CheckWriteLost, Field: shape,
				Detail: "The call answered as recorded, but did not run this statement. The database mock answers later reads as if it had.",
			}
			findings = append(findings, onEndpoint(f, name, statements, j.traceOfTwin))
		}
	}
	return findings
}

// rolledBack returns the recorded commits whose calls now only roll back. Counts cannot show those where a timer commits too.
func rolledBack(commits []*statement, pass *timeline) map[endpointName][]*statement {
	const committed, undone = 1, 2
	endOf, ends := map[unique.Handle[string]]int{}, map[int]int{}
	for _, s := range pass.statements {
		end, known := endOf[s.shape]
		if !known && commitShape.MatchString(s.shape.Value()) {
			end = committed
		} else if !known && rollbackShape.MatchString(s.shape.Value()) {
			end = undone
		}
		endOf[s.shape] = end
		for _, c := range s.causes {
			ends[c.twin] |= end
		}
	}
	found := map[endpointName][]*statement{}
	for _, s := range commits {
		if len(s.causes) == 1 && ends[s.causes[0].twin] == undone {
			found[s.causes[0].name] = append(found[s.causes[0].name], s)
		}
	}
	return found
}
