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

// Request is what a step sends. It is the caller's to change.
type Request struct {
	EscapedPath, RawQuery string
	evidence.Message
}

// Request returns a step's request with this pass's values. One that the service did not issue
// stays as recorded, so the call fails where the comparison can show it.
func (c *Carrier) Request(step *Step) Request {
	e := step.RecordedRequest()
	r := Request{e.URL.EscapedPath(), e.URL.RawQuery, e.Request}
	for variables := step.variables; len(variables) > 0; {
		in, count := variables[0].sectionID, 1
		for count < len(variables) && variables[count].sectionID == in {
			count++
		}
		switch in.name {
		case pathSection:
			r.EscapedPath = c.rewrite(r.EscapedPath, variables[:count])
		case querySection:
			r.RawQuery = c.rewrite(r.RawQuery, variables[:count])
		case bodySection:
			r.Body = []byte(c.rewrite(string(r.Body), variables[:count]))
		default:
			r.Header[in.name][in.index] = c.rewrite(r.Header[in.name][in.index], variables[:count])
		}
		variables = variables[count:]
	}
	return r
}

// rewrite takes the text of a section, and its variables.
func (c *Carrier) rewrite(text string, variables []variableField) string {
	var out strings.Builder
	done := 0
	for i := range variables {
		v := &variables[i]
		if filled := c.filled(v); filled != v.text {
			out.WriteString(text[done:v.Start])
			out.WriteString(v.escape(filled))
			done = v.End
		}
	}
	return out.String() + text[done:]
}

func (c *Carrier) filled(h *variableField) string {
	text := h.text
	for _, f := range slices.Backward(h.fills) {
		if live := c.live[f.value]; live != "" {
			text = text[:f.Start] + live + text[f.End:]
		}
	}
	if h.isNumber && !payload.IsInteger(text) {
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
		texts := bySlot[v.slot]
		// A stored thing that only moved within a list is still the same thing.
		moved := !step.creates && slices.Contains(texts, v.text)
		if v.nth < len(texts) && !moved {
			c.live[value] = strings.Clone(payload.FindCorresponding(v.text, v.Start, v.End, texts[v.nth]))
		}
	}
}
