package testcommand

import (
	"bytes"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"shipgrade/grader/formats/tests"
)

// IsGoTestJSON reports whether a command is go test -json.
func IsGoTestJSON(command []string) bool {
	return len(command) > 2 && strings.TrimSuffix(filepath.Base(command[0]), ".exe") == "go" && slices.Contains(command, "test") &&
		slices.ContainsFunc(command, func(arg string) bool { return slices.Contains([]string{"-json", "--json", "-json=true"}, arg) })
}

// maxHeldBytes is the most that is held of one line or one test's output. Past it, they are shown as they come.
const maxHeldBytes = 4 << 20

// A GoPrinter shows go test's events as go test does without -json: a line for each package, and
// the output of the tests that failed. Any other text passes through.
type GoPrinter struct {
	out  io.Writer
	line []byte
	// held is the output of the tests that have not ended, by package and test.
	held map[string]map[string][]byte
	// coverage is each package's line of coverage, which its "ok" line repeats and its "FAIL" line does not.
	coverage map[string]string
}

// NewGoPrinter returns a printer that must be flushed after the last write.
func NewGoPrinter(out io.Writer) *GoPrinter {
	return &GoPrinter{out: out, held: map[string]map[string][]byte{}, coverage: map[string]string{}}
}

// Write never fails, so that a reader who has left does not end the tests.
func (p *GoPrinter) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		p.line = append(p.line, piece...)
		if piece[len(piece)-1] == '\n' || p.line[0] != '{' || len(p.line) > maxHeldBytes {
			p.printLine()
		}
	}
	return len(text), nil
}

// Flush shows what is still held.
func (p *GoPrinter) Flush() {
	p.printLine()
	for _, name := range slices.Sorted(maps.Keys(p.held)) {
		p.printUnfinished(name)
	}
}

func (p *GoPrinter) printLine() {
	e, _ := tests.ParseGoEvent(string(p.line))
	switch {
	case e.Action == "":
		p.print(p.line)
	case e.Test != "" && !strings.HasPrefix(e.Test, "Benchmark"):
		p.testEvent(&e)
	case strings.HasPrefix(e.Output, "coverage: ") && strings.Contains(e.Output, "statements"):
		p.coverage[e.Package] = e.Output
	case strings.HasPrefix(e.Output, "FAIL"):
		p.printUnfinished(e.Package)
		p.print([]byte(p.coverage[e.Package]))
		delete(p.coverage, e.Package)
		fallthrough
	case e.Output != "PASS\n" && !strings.HasPrefix(e.Output, "=== "):
		p.print([]byte(e.Output))
	}
	p.line = p.line[:0]
}

func (p *GoPrinter) testEvent(e *tests.GoEvent) {
	if p.held[e.Package] == nil {
		p.held[e.Package] = map[string][]byte{}
	}
	held := p.held[e.Package]
	switch {
	case strings.HasPrefix(strings.TrimSpace(e.Output), "--- FAIL: "+e.Test+" "): // it heads the test's output
		held[e.Test] = append([]byte(e.Output), held[e.Test]...)
	case e.Output != "" && !strings.HasPrefix(e.Output, "=== "):
		held[e.Test] = append(held[e.Test], e.Output...)
	}
	if e.Action == "fail" || len(held[e.Test]) > maxHeldBytes {
		p.print(held[e.Test])
		delete(held, e.Test)
	} else if e.Action == "pass" || e.Action == "skip" {
		delete(held, e.Test)
	}
}

func (p *GoPrinter) printUnfinished(name string) {
	for _, test := range slices.Sorted(maps.Keys(p.held[name])) {
		p.print(slices.Concat([]byte("--- DID NOT END: "+test+"\n"), p.held[name][test]))
	}
	delete(p.held, name)
}

func (p *GoPrinter) print(text []byte) {
	if len(text) > 0 {
		_, _ = p.out.Write(text)
	}
}
