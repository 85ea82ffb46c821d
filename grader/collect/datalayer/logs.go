package datalayer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/wording"
)

const (
	checkNewStatement     = "new_statement"
	checkExtraStatement   = "extra_statement"
	checkMissingStatement = "missing_statement"
	checkNewError         = "new_error"
)

// Logs compares the statements that Ports does not take, by their counts over the whole run.
type Logs struct {
	ports  *Ports
	files  map[collect.Role][]*statementFile
	unused collect.NameList
	// recordedLog is whether the recording has a database's log, with or without statements.
	recordedLog bool
}

// NewLogs returns the collector of the statements in database logs and other tools' recordings.
func NewLogs(ports *Ports) *Logs {
	return &Logs{ports: ports, files: map[collect.Role][]*statementFile{}}
}

// Listen implements collect.Collector.
func (d *Logs) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun && file.Role != collect.Recording {
		file.Sink.Statements.Listen(collect.ListOnFirstFact[evidence.Statement](&d.unused, file))
		return
	}
	if file.Role == collect.Recording {
		file.Sink.StatementLogs.Listen(collect.OnAnyFact[evidence.StatementLog](func() { d.recordedLog = true }))
	}
	var statements *statementFile
	file.Sink.Statements.Listen(func(s evidence.Statement) error {
		if d.ports.takes(&s, file.Role) || s.Replay.Pass > 1 {
			return nil
		}
		if statements == nil {
			statements = &statementFile{file, outcomes{}}
			d.files[file.Role] = append(d.files[file.Role], statements)
		}
		return statements.add(&s)
	})
}

// shapeRuns is how the statements of one shape went in the recording and in this run.
type shapeRuns struct {
	grader.Shape
	recordedFailures map[sqlshape.Failure]int64
	// replayed is in the order of failures and mock outcomes.
	replayed []replayedOutcome
}

type replayedOutcome struct {
	outcome
	*statementCount
}

// Measure implements collect.Collector.
func (d *Logs) Measure(n *collect.Notices) (*grader.Measurements, error) {
	n.AddAbout(d.unused, "Left out the SQL statements of %s: %s. They count only in this run and in its recording.")
	if len(d.files) == 0 {
		return nil, nil
	}
	var duplicates collect.NameList
	byShape := groupByShape(sumStatements(d.files[collect.Recording], &duplicates), sumStatements(d.files[collect.ThisRun], &duplicates))
	n.AddAbout(duplicates, "Left out %s with the same statements as a log in another format: %s.")
	rate := &grader.Rate{}
	if empty := byShape[""]; empty != nil {
		collect.LeaveOut(rate, "empty statements, such as a driver's pings", empty.Replayed)
	}
	delete(byShape, "")
	shapes := slices.SortedFunc(maps.Values(byShape), func(a, b *shapeRuns) int { return compareShapes(&a.Shape, &b.Shape) })
	var recorded, replayed int64
	for _, s := range shapes {
		rate.Shapes, recorded, replayed = append(rate.Shapes, s.Shape), recorded+s.Recorded, replayed+s.Replayed
	}
	emptyRecording := d.recordedLog && recorded == 0 && replayed > 0 && !slices.ContainsFunc(shapes, (*shapeRuns).mocked)
	if emptyRecording {
		n.Add("The recording's database log holds no SQL statement, so Data layer counts all of this run's as new. " +
			"Record it with log_statement = 'all', or leave it out.")
	}
	switch {
	case recorded > 0 || emptyRecording:
		for _, s := range shapes {
			s.compare(rate)
		}
	case replayed > 0:
		rateMockedStatements(rate, shapes, replayed)
	default:
		rate.Cause = grader.NoDatabase
	}
	if recorded > 0 && replayed == 0 {
		n.Add("The recording holds SQL statements and this run's evidence holds none, so Data layer counts them all as missing. " +
			"Give this run's database log, or leave the recording's out.")
	}
	return &grader.Measurements{DataLayer: rate}, nil
}

func groupByShape(recorded, replayed outcomes) map[string]*shapeRuns {
	byShape := map[string]*shapeRuns{}
	runsOf := func(shape string) *shapeRuns {
		if byShape[shape] == nil {
			byShape[shape] = &shapeRuns{Shape: grader.Shape{Shape: shape}, recordedFailures: map[sqlshape.Failure]int64{}}
		}
		return byShape[shape]
	}
	for key, h := range recorded {
		s := runsOf(key.shape)
		s.Recorded += h.count
		s.recordedFailures[key.failure] += h.count
	}
	for key, h := range replayed {
		s := runsOf(key.shape)
		s.Replayed += h.count
		if key.failure.Text != "" {
			s.Errors += h.count
		}
		s.replayed = append(s.replayed, replayedOutcome{key, h})
	}
	for _, s := range byShape {
		slices.SortFunc(s.replayed, func(a, b replayedOutcome) int {
			return cmp.Or(a.failure.Compare(b.failure), cmp.Compare(a.mock, b.mock))
		})
	}
	return byShape
}

func (s *shapeRuns) mocked() bool {
	return slices.ContainsFunc(s.replayed, func(r replayedOutcome) bool { return r.mock != "" })
}

// compareShapes puts first those whose count changed most, then those with errors, then the busiest.
func compareShapes(a, b *grader.Shape) int {
	change := func(s *grader.Shape) int64 { return max(s.Replayed-s.Recorded, s.Recorded-s.Replayed) }
	return cmp.Or(cmp.Compare(change(b), change(a)), cmp.Compare(b.Errors, a.Errors), cmp.Compare(b.Replayed, a.Replayed),
		strings.Compare(a.Shape, b.Shape))
}

// compare adds the shape to the rate. Where some statements are too many and some failed, the
// failed ones are taken for those too many, as with a retry.
func (s *shapeRuns) compare(rate *grader.Rate) {
	failed, errorText := s.newFailures()
	var all statementCount
	for _, r := range s.replayed {
		all.add(r.count, r.traces...)
	}
	surplus, missing := max(s.Replayed-s.Recorded, 0), max(s.Recorded-s.Replayed, 0)
	both := min(surplus, failed.count)
	rate.Total += s.Replayed + missing
	rate.Passed += s.Replayed - max(surplus, failed.count)

	counts := countsSentence(s.Recorded, s.Replayed)
	report := func(count int64, detail string, traces []string, checks ...string) {
		slices.Sort(checks)
		if count > 0 {
			rate.Findings = append(rate.Findings, grader.Finding{
				Check: strings.Join(checks, ", "), Field: s.Shape.Shape, Count: count, Detail: detail, Traces: slices.Clone(traces),
			})
		}
	}
	report(surplus-both, counts, all.traces, surplusCheck(s.Recorded > 0))
	report(both, counts+" "+errorText, failed.traces, surplusCheck(s.Recorded > 0), checkNewError)
	report(failed.count-both, errorText, failed.traces, checkNewError)
	report(missing, counts, nil, checkMissingStatement)
}

func countsSentence(recorded, replayed int64) string {
	return fmt.Sprintf("The recording ran it %s, and this run %s.", wording.Plural(recorded, "time"), wording.Plural(replayed, "time"))
}

// surplusCheck is the check of statements that are too many.
func surplusCheck(recorded bool) string {
	if recorded {
		return checkExtraStatement
	}
	return checkNewStatement
}

// newFailures returns the statements that raised an error more often than in the recording.
func (s *shapeRuns) newFailures() (failed statementCount, sentence string) {
	var texts []string
	allowed := maps.Clone(s.recordedFailures)
	for _, r := range s.replayed {
		matched := min(r.count, allowed[r.failure])
		allowed[r.failure] -= matched
		if r.failure.Text != "" && r.count > matched {
			failed.add(r.count-matched, r.traces...)
			texts = append(texts, r.failure.Text)
		}
	}
	return failed, newErrorSentence(failed.count, slices.Compact(texts))
}

func newErrorSentence(count int64, texts []string) string {
	return fmt.Sprintf("It raised %s that the recording did not: %s.", wording.Plural(count, "error"), strings.Join(texts, "; "))
}

var mockSentences = map[evidence.MockOutcome]string{
	evidence.MockMissed:      "The database mock had no answer for it.",
	evidence.MockPassthrough: "The database mock passed it on to a real database.",
}

func rateMockedStatements(rate *grader.Rate, shapes []*shapeRuns, statements int64) {
	for _, s := range shapes {
		for _, r := range s.replayed {
			switch r.mock {
			case "":
				continue
			case evidence.MockMatched:
				rate.Passed += r.count
			default:
				rate.Findings = append(rate.Findings, grader.Finding{
					Check: string(r.mock), Field: r.shape, Count: r.count, Detail: mockSentences[r.mock], Traces: r.traces,
				})
			}
			rate.Total += r.count
		}
	}
	if rate.Total == 0 {
		rate.Cause = grader.NoRecordedSQL
		return
	}
	rate.Notes = append(rate.Notes, "There are no recorded statements, so the rate is the share that the database mock answered.")
	collect.LeaveOut(rate, "statements that no mock saw", statements-rate.Total)
}
