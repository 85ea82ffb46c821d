package logs

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

const w3cFieldsDirective = "#Fields:"

// w3cLayout is what the directives of a W3C extended log have said so far. A server repeats them
// when it restarts, and may change them then.
type w3cLayout struct {
	// width is 0 before the first list of fields. A field that is not logged has the place -1.
	width                              int
	date, time, method, target, status int
	// day is that of the latest #Date, for lines that have only a time.
	day string
}

var (
	w3cDirective = regexp.MustCompile(`^#(Version|Fields|Software|Date|Start-Date|End-Date|Remark):\s*(.*)`)
	w3cValue     = regexp.MustCompile(`"(?:[^"]|"")*"|\S+`)
)

// directive reports whether the line is one, and takes note of it.
func (w *w3cLayout) directive(text string) (bool, error) {
	if !strings.HasPrefix(text, "#") {
		return false, nil
	}
	found := w3cDirective.FindStringSubmatch(text)
	switch {
	case found == nil:
		return false, nil
	case found[1] == "Fields":
		return true, w.setFields(strings.Fields(strings.ToLower(found[2])))
	case found[1] == "Date" || found[1] == "Start-Date":
		w.day, _, _ = strings.Cut(found[2], " ")
	}
	return true, nil
}

func (w *w3cLayout) setFields(names []string) error {
	place := func(name string) int { return slices.Index(names, name) }
	w.width, w.date, w.time, w.method, w.status = len(names), place("date"), place("time"), place("cs-method"), place("sc-status")
	w.target = place("cs-uri-stem")
	if w.target < 0 {
		w.target = place("cs-uri")
	}
	if w.method < 0 || w.target < 0 {
		return errors.New("#Fields must name cs-method, and cs-uri-stem or cs-uri")
	}
	return nil
}

// w3cValues splits a line at its tabs, or else at spaces outside quotes.
func w3cValues(text string, width int) []string {
	if strings.Contains(text, "\t") {
		return strings.Split(text, "\t")
	}
	if values := strings.Fields(text); len(values) == width || !strings.Contains(text, `"`) {
		return values
	}
	return w3cValue.FindAllString(text, -1)
}

func (p *accessParser) parseW3C(text string) (evidence.Access, bool) {
	w := &p.w3c
	if w.width == 0 {
		return evidence.Access{}, false
	}
	values := w3cValues(text, w.width)
	if len(values) < w.width {
		return evidence.Access{}, false
	}
	value := func(place int) string {
		if place < 0 {
			return ""
		}
		return strings.Trim(values[place], `" `)
	}
	clock := cmp.Or(value(w.time), "00:00")
	if len(clock) == len("00:00") {
		clock += ":00"
	}
	at, _ := p.time(cmp.Or(value(w.date), w.day) + " " + clock)
	status, ok := parseStatus(cmp.Or(value(w.status), "-"))
	access := newAccess(at, value(w.method), value(w.target), status)
	return access, ok && (access.Method != "" || !at.IsZero())
}
