package load

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// jmeterColumns says where a row has each value; -1 is nowhere.
type jmeterColumns struct {
	label, elapsed, code, message, success, failure, count int
	// width is the number of fields in a whole row.
	width int
}

// jmeterHeader returns the columns that a row names, if it is a header.
func jmeterHeader(row []string) (jmeterColumns, bool) {
	names := make([]string, len(row))
	for i, field := range row {
		names[i] = strings.ToLower(strings.Join(strings.FieldsFunc(field, func(r rune) bool { return r == '_' || unicode.IsSpace(r) }), ""))
	}
	column := func(name string) int { return slices.Index(names, strings.ToLower(name)) }
	known := 0
	for _, name := range []string{"timeStamp", "elapsed", "label", "responseCode", "responseMessage", "threadName", "dataType", "success"} {
		if column(name) >= 0 {
			known++
		}
	}
	// Any table may have a timestamp and a label, but few spell them as JMeter does.
	if ownSpelling := slices.Contains(row, "timeStamp") || slices.Contains(row, "elapsed"); known < 3 || known < 4 && !ownSpelling {
		return jmeterColumns{}, false
	}
	return jmeterColumns{
		label: column("label"), elapsed: column("elapsed"), code: column("responseCode"), message: column("responseMessage"),
		success: column("success"), failure: column("failureMessage"), count: column("SampleCount"), width: len(row),
	}, true
}

var jmeterStart = regexp.MustCompile(`^(?:\d{13}$|\d{2,4}[-/.]\d)`)

// jmeterDefaults returns the columns of a first row that has no header, if it starts with the
// eight that every version writes by default.
func jmeterDefaults(row []string) (jmeterColumns, bool) {
	c := jmeterColumns{elapsed: 1, label: 2, code: 3, message: 4, success: 7, failure: -1, count: -1, width: len(row)}
	return c, len(row) > c.success && jmeterStart.MatchString(row[0]) && isNumber(row[c.elapsed]) &&
		(strings.EqualFold(row[c.success], "true") || strings.EqualFold(row[c.success], "false"))
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (c *jmeterColumns) result(row []string) (jmeterResult, error) {
	if len(row) != c.width {
		return jmeterResult{}, fmt.Errorf("the row has %d fields where the first has %d, so it is cut short or broken", len(row), c.width)
	}
	field := func(column int) string {
		if column < 0 {
			return ""
		}
		return strings.TrimSpace(row[column])
	}
	if c.success >= 0 && field(c.success) == "" || c.elapsed >= 0 && field(c.elapsed) == "" {
		return jmeterResult{}, errors.New("the row has no success or no elapsed time")
	}
	values := jmeterSample{
		label: field(c.label), elapsed: field(c.elapsed), code: field(c.code), message: field(c.message),
		success: field(c.success), failure: field(c.failure), count: field(c.count),
	}
	return values.result()
}

// IsJMeterCSV recognizes JMeter's results in CSV.
func IsJMeterCSV(head *scan.Head) bool { return head.HasTable(startsJMeterTable) }

// startsJMeterTable wants a header under a title, or else the title may be a row that is broken.
func startsJMeterTable(row []string, titled bool) bool {
	_, isHeader := jmeterHeader(row)
	_, isSample := jmeterDefaults(row)
	return isHeader || isSample && !titled
}

// IsCutJMeterHeader reports whether a text is too little of the usual header to be known as one.
func IsCutJMeterHeader(head *scan.Head) bool {
	const usual = "timeStamp,elapsed,label"
	return len(head.Text) >= len("timeS") && strings.HasPrefix(usual, string(head.Text))
}

// ReadJMeterCSV reads the file twice, as only the whole of it tells which rows are sub-samples.
func ReadJMeterCSV(f *scan.Source, sink *evidence.Sink) error {
	labels := jmeterLabels{}
	if err := eachJMeterRow(f, labels.add); err != nil {
		return err
	}
	if err := sink.LoadTests.Send(evidence.LoadTest{Tool: jmeterTool, Layout: "CSV"}); err != nil {
		return err
	}
	nested, out := 0, newJMeterSender(sink)
	err := eachJMeterRow(f, func(sample jmeterResult) error {
		if labels.nested(sample.Label) {
			nested++
			return nil
		}
		return out.send(sample, labels.isParent(sample.Label))
	})
	if err == nil {
		err = out.finish()
	}
	if err != nil || nested == 0 {
		return err
	}
	return sink.Notices.Send("Left out " + wording.Plural(nested, "row") + " named LABEL-0, LABEL-1 and so on, as part of the sample LABEL.")
}

func eachJMeterRow(f *scan.Source, take func(jmeterResult) error) error {
	var columns jmeterColumns
	return f.EachRow(startsJMeterTable, func(row []string) error {
		if columns.width == 0 {
			columns, _ = jmeterDefaults(row)
			if named, isHeader := jmeterHeader(row); isHeader {
				columns = named
				return nil
			}
		}
		sample, err := columns.result(row)
		if err == nil {
			return take(sample)
		}
		// Files that were joined have a header each.
		if named, isHeader := jmeterHeader(row); isHeader {
			columns = named
			return nil
		}
		return err
	})
}

// jmeterLabels counts the failures under each label of a file.
type jmeterLabels map[string]int

func (l jmeterLabels) add(sample jmeterResult) error {
	// A label shares the memory of its whole row.
	if failures, seen := l[sample.Label]; sample.Verdict == evidence.Bad {
		l[strings.Clone(sample.Label)] = failures + 1
	} else if !seen {
		l[strings.Clone(sample.Label)] = 0
	}
	return nil
}

// nested reports whether a label is that of a sub-sample, which JMeter names after its parent and
// numbers from 0. A sub-sample's failure fails its parent, so a label that fails more often than
// its would-be parent is a sample of its own: leaving it out would hide those failures.
func (l jmeterLabels) nested(label string) bool {
	dash := strings.LastIndexByte(label, '-')
	if dash < 0 || !isNumber(label[dash+1:]) {
		return false
	}
	parentFailures, hasParent := l[label[:dash]]
	return hasParent && l.isParent(label[:dash]) && l[label] <= parentFailures
}

func (l jmeterLabels) isParent(label string) bool {
	_, hasFirst := l[label+"-0"]
	return hasFirst
}
