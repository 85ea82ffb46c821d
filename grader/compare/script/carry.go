package script

import (
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// Carrier holds the values of one pass through a Script. Steps may use it side by side, as long as
// each waits for those that it needs.
type Carrier struct {
	script *Script
	// live holds "" where the recorded value stands.
	live []string
}

// NewCarrier starts a pass, with values for the script's Secrets by their names.
func (s *Script) NewCarrier(secrets map[string]string) *Carrier {
	c := &Carrier{s, make([]string, len(s.values))}
	for _, secret := range s.Secrets {
		c.live[secret.value] = secrets[secret.Name]
	}
	return c
}

// Request is what a step sends. Its header and body may be the recording's own, and must not be changed.
type Request struct {
	EscapedPath, RawQuery string
	evidence.Message
}

// Request returns a step's request with this pass's values. One that the service did not issue
// stays as recorded, so the call fails where the comparison can show it.
func (c *Carrier) Request(step *Step) Request {
	r := Request{step.Recorded.URL.EscapedPath(), step.Recorded.URL.RawQuery, step.Recorded.Request}
	if len(step.variables) > 0 {
		r.Header = r.Header.Clone()
	}
	for variables := step.variables; len(variables) > 0; {
		var out strings.Builder
		in, done := variables[0].section, 0
		for ; len(variables) > 0 && variables[0].section == in; variables = variables[1:] {
			if filled := c.filled(&variables[0]); filled != variables[0].Text {
				out.WriteString(in.text[done:variables[0].start])
				out.WriteString(variables[0].escape(filled))
				done = variables[0].end
			}
		}
		switch text := out.String() + in.text[done:]; in.name {
		case pathSection:
			r.EscapedPath = text
		case querySection:
			r.RawQuery = text
		case bodySection:
			r.Body = []byte(text)
		default:
			r.Header[in.name][in.index] = text
		}
	}
	return r
}

func (c *Carrier) filled(h *variableField) string {
	text := h.Text
	for _, f := range slices.Backward(h.fills) {
		if live := c.live[f.value]; live != "" {
			text = text[:f.start] + live + text[f.end:]
		}
	}
	if h.Kind == payload.Number && !payload.IsInteger(text) {
		return `"` + escapeJSON(text) + `"`
	}
	return text
}

// Learn takes the values that a step issues from its live answer.
func (c *Carrier) Learn(step *Step, live *evidence.Exchange) {
	if len(step.issues) == 0 {
		return
	}
	bySlot := map[uint64][]string{}
	for _, l := range payload.WithQueryValues(step.answer(&live.Response)) {
		if l.Kind == payload.Text || l.Kind == payload.Number || l.Kind == payload.Document {
			bySlot[l.Slot] = append(bySlot[l.Slot], l.Text)
		}
	}
	for _, value := range step.issues {
		v := &c.script.values[value]
		texts := bySlot[v.leaf.Slot]
		// A stored thing that only moved within a list is still the same thing.
		moved := !step.call.Creates() && slices.Contains(texts, v.leaf.Text)
		if v.nth < len(texts) && !moved {
			c.live[value] = strings.Clone(payload.FindCorresponding(v.leaf.Text, v.within.start, v.within.end, texts[v.nth]))
		}
	}
}
