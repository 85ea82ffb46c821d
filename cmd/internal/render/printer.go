package render

import (
	"fmt"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// A style is the parameters of a terminal's escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

type printer struct {
	strings.Builder
	colour bool
}

func (p *printer) linef(format string, args ...any) {
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func (p *printer) paint(s style, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// more says how many rows were left out of a list, if any were.
func (p *printer) more(indent string, count int64) {
	if count > 0 {
		p.linef("%sand %s more", indent, wording.Commas(count))
	}
}

// history gives what is known of a failed test, if anything is.
func (p *printer) history(indent, line string) {
	if line != "" {
		p.linef("%s%s", indent, p.paint(yellow, line))
	}
}

func (p *printer) heading(text string) { p.linef("\n%s", p.paint(bold, text)) }

func verdictStyle(v grader.Verdict) style {
	switch v {
	case grader.Ready:
		return green
	case grader.NotReady:
		return red
	}
	return yellow
}

// Signature stands near the top of every report file, so that a later run can tell it from others.
const Signature = "Written by Shipgrade"
