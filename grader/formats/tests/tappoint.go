package tests

import (
	"regexp"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// A tapPoint is a test's line in TAP, with the YAML or the comments that follow it.
type tapPoint struct {
	evidence.TestCase
	indent int
	// bare is whether the line is only "ok".
	bare bool
	// yamlIndent is 0 outside the YAML, and key is the one whose value is being read.
	yamlIndent int
	key        string
	hasYAML    bool
	// before holds the comments before the line.
	before, message, body trace
	// These come from Node's YAML. isFile marks a file whose process failed.
	isSuite, isFile, failedItself bool
}

var (
	tapLine      = regexp.MustCompile(`^(not )?ok(?:\s+\d+\b)?(?:\s+-(?:\s|$))?(.*)$`)
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(?:(skip\S*|todo\b)|time=([\d.]+)(m?)s)`)
	tapLocation  = regexp.MustCompile(`^(.+):(\d+):\d+$`)
)

// parseTAPPoint returns nil for any other line.
func parseTAPPoint(text string, indent int) *tapPoint {
	rest, isPoint := strings.CutPrefix(strings.TrimPrefix(text, "not "), "ok")
	if !isPoint || rest != "" && rest[0] != ' ' && rest[0] != '\t' {
		return nil
	}
	found := tapLine.FindStringSubmatch(text)
	p, name := &tapPoint{indent: indent, bare: text == "ok"}, found[2]
	if found[1] != "" {
		p.Outcome = evidence.Failed
	}
	if at := tapDirective.FindStringSubmatchIndex(name); at != nil {
		switch {
		case at[2] >= 0:
			p.Outcome = evidence.Skipped
		case at[7] > at[6]:
			p.Duration = parseDuration(name[at[4]:at[5]], time.Millisecond)
		default:
			p.Duration = parseDuration(name[at[4]:at[5]], time.Second)
		}
		name = name[:at[0]]
	}
	p.Name = strings.Clone(strings.TrimSpace(name))
	if strings.Contains(name, `\`) {
		p.Name = strings.NewReplacer(`\\`, `\`, `\#`, `#`).Replace(p.Name)
	}
	return p
}

// take reports whether a line belongs to the test.
func (p *tapPoint) take(text string, indent int) bool {
	text = strings.TrimRight(text, " \t")
	switch {
	case p.yamlIndent > 0 && (text == "" || indent >= p.yamlIndent):
		p.yaml(text, indent-p.yamlIndent)
	case text == "---" && indent > p.indent && !p.hasYAML:
		p.yamlIndent, p.hasYAML = indent, true
	case strings.HasPrefix(text, "#") && p.Outcome == evidence.Failed && !p.hasYAML && !strings.HasPrefix(text, "# Subtest"):
		p.body.add([]byte(scan.MarkEscapes(strings.TrimSpace(text[1:])) + "\n"))
	default:
		p.yamlIndent = 0
		return false
	}
	return true
}

// yaml reads a line by its look alone, since runners write text there that no YAML parser takes.
func (p *tapPoint) yaml(text string, depth int) {
	value := text
	if depth == 0 && text != "" {
		p.key, value, _ = strings.Cut(text, ":")
		value = unquoteYAML(strings.TrimSpace(value))
	}
	switch p.key {
	case "...":
		p.yamlIndent = 0
	case "duration_ms": // Node's JUnit gives every test this class
		p.Duration, p.Class = parseDuration(value, time.Millisecond), "test"
	case "type":
		p.isSuite = value == "suite"
	case "failureType":
		p.failedItself = value != "subtestsFailed"
	case "exitCode":
		p.isFile = scriptName.MatchString(p.Name)
	case "location":
		if found := tapLocation.FindStringSubmatch(value); found != nil {
			p.File, p.Line = strings.Clone(found[1]), int(headerNumber(found[2]))
		}
	case "error", "message":
		p.message.add([]byte(scan.MarkEscapes(value) + "\n"))
	default:
		if p.Outcome == evidence.Failed {
			p.body.add([]byte(strings.Repeat(" ", max(depth, 0)) + scan.MarkEscapes(text) + "\n"))
		}
	}
}

// unquoteYAML gives "" for the mark that starts a block.
func unquoteYAML(value string) string {
	switch last := len(value) - 1; {
	case last < 0, last <= 2 && (value[0] == '|' || value[0] == '>'):
		return ""
	case last > 0 && value[0] == value[last] && strings.ContainsRune("'\"`", rune(value[0])):
		return value[1:last]
	}
	return value
}

func (p *tapPoint) testCase() evidence.TestCase {
	c := p.TestCase
	switch {
	case c.Outcome != evidence.Failed:
		return c
	case p.isFile && len(p.before.head) > 0:
		explainBy(&c, nodeErrorLine.FindString(string(p.before.head)), &p.before)
	default:
		explainBy(&c, string(p.message.head), &p.body)
	}
	if p.isSuite || p.isFile {
		c.Outcome = evidence.SuiteError
	}
	return c
}

var nodeErrorLine = regexp.MustCompile(`(?m)^\w*Error\b.*`)
