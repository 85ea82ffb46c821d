package regression

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare"
	"shipgrade/grader/wording"
)

var differenceSentences = map[string]string{
	compare.CheckNoPartner:     "This run did not make the recorded call. If the call uses an id that an earlier one should have created, look at that one first.",
	compare.CheckStatusChanged: "The status differs from the recording, so the bodies were not compared.",
	compare.CheckValueChanged: "A value differs from the recording, and no rule for volatile values covers it. If it changes on every run, " +
		"give a second recording with --noise, or add its path to collection.ignored_paths in the test config.",
	compare.CheckBodyChanged: "The body differs from the recording. If it changes on every run, give a second recording with --noise, " +
		"or add the endpoint with the path $ to collection.ignored_paths in the test config.",
	compare.CheckBodyNotCaptured: "This run's capture left out most response bodies of the endpoint, so nothing shows that they are the recorded ones. " +
		"Capture with bodies, or add the endpoint with the path $ to collection.ignored_paths in the test config.",
	compare.CheckTypeChanged:     "A value has another type than in the recording.",
	compare.CheckFieldMissing:    "A field of the recorded response is missing.",
	compare.CheckLengthChanged:   "A list has another length than in the recording.",
	compare.CheckUnexpectedField: "The response has a field that the recording lacks, and the test config is strict.",
	grader.CheckFieldAdded:       "The response has a field that the recording lacks. It passes unless the test config is strict.",
}

const wrongIDSentence = "A generated value is not the one that stands for the recorded value in this run: " +
	"it belongs to something else, or was handed out twice."

func (t *Traffic) judgeByRecording(rate *grader.Rate, n *collect.Notices) error {
	judge := t.judgeWhole
	if t.passes.any() {
		judge = t.finishPasses
	}
	if err := judge(n); err != nil {
		return err
	}
	t.sum.markCapping()
	rate.Passed, rate.Total, rate.Volatile = t.sum.passed, t.sum.total, volatileRows(t.sum.excused)
	rate.Notes = []string{"Each recorded inbound call passes if its partner in this run has the same status, body and headers of behaviour. " +
		"Each further header that changed on a failed call is one more failed assertion. " +
		"A call that the recording lacks counts only if it got a 5xx or no answer."}
	if rate.Total == 0 {
		rate.Cause = grader.NoAssertions
	}
	if t.passes.judged > 1 {
		rate.Notes = append(rate.Notes, "It counts once in each of "+wording.Commas(t.passes.judged)+" passes.")
	}
	t.explainGaps(rate, n)
	return nil
}

func (t *Traffic) judgeWhole(*collect.Notices) error {
	for result := range t.comparison.Results(t.run.Ctx) {
		if result.Replayed != compare.NoPartner {
			t.Partners[result.Replayed] = result.Recorded
		}
		if t.isFromCache(&result) {
			t.sum.reused++
		} else if err := t.sum.add(&result, t.run.RecordedNames[result.Recorded].Value(), t.brokenIfAllFailed(&result)); err != nil {
			return err
		}
	}
	return cmp.Or(t.run.Ctx.Err(), t.judgeExtras())
}

// isFromCache reports whether a result rests on an answer that the service may not have been asked
// for. Such an answer still fails if it differs, since the page got it.
func (t *Traffic) isFromCache(result *compare.Result) bool {
	if result.Replayed == compare.NoPartner {
		return t.reused[collect.Recording][result.Recorded]
	}
	return t.reused[collect.ThisRun][result.Replayed] && !slices.ContainsFunc(result.Differences, func(d compare.Difference) bool {
		return d.Fails() && d.Check != compare.CheckBodyNotCaptured
	})
}

// judgeExtras fails the calls that the recording lacks and that got a 5xx or no answer.
func (t *Traffic) judgeExtras() error {
	extras := maps.Clone(t.broken)
	maps.DeleteFunc(extras, func(number int, _ brokenCall) bool {
		_, paired := t.Partners[number]
		return paired || t.faulted[number] && !t.onlyErrors()
	})
	t.sum.total, t.sum.brokenExtras = t.sum.total+int64(len(extras)), len(extras)
	return t.addFindings(extras)
}

// brokenIfAllFailed returns a result's call if the service gave nothing but errors, and else nil.
func (t *Traffic) brokenIfAllFailed(result *compare.Result) *brokenCall {
	if c, broken := t.broken[result.Replayed]; broken && t.onlyErrors() {
		return &c
	}
	return nil
}

// resultSum is the sum of the results so far.
type resultSum struct {
	passed, total int64
	findings      collect.FindingSet
	excused       map[grader.Volatile]int64
	bodiless      int
	// working holds the endpoints that answered some call below 400, and capping the changes of status that may cap the letter, each with its check.
	working map[string]bool
	capping map[collect.FindingID]string
	// reused counts the results that were left out, and brokenExtras the failed calls that had no result.
	reused, brokenExtras int
}

func newResultSum() resultSum {
	return resultSum{findings: collect.FindingSet{}, excused: map[grader.Volatile]int64{}, working: map[string]bool{}, capping: map[collect.FindingID]string{}}
}

// add counts a result. Broken, unless nil, is its call, which fails even if the recorded one was as broken.
func (j *resultSum) add(result *compare.Result, name collect.CallName, broken *brokenCall) error {
	j.total++
	j.noteStatuses(result, name.Endpoint)
	if result.BodyUnknown {
		j.bodiless++
	}
	for _, e := range result.Excused {
		j.excused[grader.Volatile{Endpoint: name.Endpoint, Field: e.Field, Why: string(e.Reason)}]++
	}
	var failures, headers []compare.Difference
	for _, d := range result.Differences {
		if d.Check == compare.CheckHeaderChanged {
			headers = append(headers, d)
		} else if d.Fails() {
			failures = append(failures, d)
		} else if err := addDifferences(j.findings, result, name, d); err != nil {
			return err
		}
	}
	if err := j.addHeaders(result, name, headers); err != nil {
		return err
	}
	if len(headers) > 0 && len(failures) == 0 && broken == nil {
		j.total-- // the call fails as its first changed header
		return nil
	}
	switch {
	case len(failures) > 0:
		return addDifferences(j.findings, result, name, failures...)
	case broken != nil:
		return j.findings.Add(broken.finding(), broken.trace)
	}
	j.passed++
	return nil
}

// addHeaders counts each changed header as a failed assertion, towards the one finding that the header has
// on all endpoints. So accepting one header covers neither another nor a change in the body.
func (j *resultSum) addHeaders(result *compare.Result, name collect.CallName, headers []compare.Difference) error {
	for _, d := range headers {
		j.total++
		f := grader.Finding{Part: grader.PartTraffic, Check: d.Check, Field: d.Field}
		if known := j.findings[collect.FindingIDOf(&f)]; known != nil {
			f.Detail = known.Detail
		} else {
			f.Detail = "It differs from the recording, first on " + name.Endpoint + ". To let it, add header:" +
				d.Field + " to collection.ignored_paths in the test config."
			f.Recorded, f.Replayed = d.Values()
		}
		if err := j.findings.Add(f, result.Trace); err != nil {
			return err
		}
	}
	return nil
}

// addDifferences counts a call towards the one finding that lists the differences. The finding
// shows the values of the earliest call, at the first of its fields.
func addDifferences(s collect.FindingSet, result *compare.Result, name collect.CallName, differences ...compare.Difference) error {
	slices.SortStableFunc(differences, func(a, b compare.Difference) int { return strings.Compare(a.Field, b.Field) })
	f := name.Apply(grader.Finding{
		Part:  grader.PartTraffic,
		Check: collect.JoinDistinct(differences, ", ", func(d compare.Difference) string { return d.Check }),
		Field: collect.JoinDistinct(differences, ", ", func(d compare.Difference) string { return d.Field }),
	})
	if known := s[collect.FindingIDOf(&f)]; known != nil {
		f.Detail = known.Detail
		return s.Add(f, result.Trace)
	}
	f.Detail = collect.JoinDistinct(differences, " ", func(d compare.Difference) string {
		if d.WrongID {
			return wrongIDSentence
		}
		return differenceSentences[d.Check]
	})
	if first := differences[0].Field; first != f.Field {
		f.Detail += " The values shown are those of " + first + "."
	}
	f.Recorded, f.Replayed = differences[0].Values()
	return s.Add(f, result.Trace)
}

func volatileRows(counts map[grader.Volatile]int64) (rows []grader.Volatile) {
	for row, count := range counts {
		row.Count = count
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b grader.Volatile) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Endpoint, b.Endpoint), strings.Compare(a.Field, b.Field), strings.Compare(a.Why, b.Why))
	})
	return rows
}

// explainGaps says what the comparison could not see.
func (t *Traffic) explainGaps(rate *grader.Rate, n *collect.Notices) {
	warn := func(format string, count int) {
		if count > 0 {
			sentence := fmt.Sprintf(format, wording.Plural(count, "call"))
			rate.Notes = append(rate.Notes, sentence)
			n.Add(sentence)
		}
	}
	if !t.passes.any() {
		collect.LeaveOut(rate, "calls that the recording does not have", t.run.Calls[collect.ThisRun]-len(t.Partners)-t.sum.brokenExtras)
	}
	collect.LeaveOut(rate, leftOutReused, t.sum.reused)
	warn("Only the status was compared for %s, since a capture left the response body out.", t.sum.bodiless)
	if t.run.Calls[collect.ThisRun] == 0 {
		warn("This run holds no inbound call, so the recording's %s went without a partner.", t.run.Calls[collect.Recording])
	}
	if len(t.run.Noise) > 0 && t.run.Calls[collect.Noise] == 0 {
		n.Add("The second reference run holds no inbound call, so nothing was treated as noise.")
	}
}
