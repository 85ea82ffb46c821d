package tests

import (
	"iter"
	"path"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

const (
	sourceExtension = `\.(?:go|[cm]?[jt]sx?|vue|svelte|py|rb|php|java|kt|scala|groovy|cs|fs|vb|rs|swift|dart|exs?|c|cc|cpp|cxx|h|hpp|lua|pl|pm|t|sh|bats|feature)`
	// These bound the search of a trace.
	maxFrames, maxFrameBytes = 100, 1000
)

// sourceLine matches the ways in which traces name a file and a line. The last two groups that match hold them.
var sourceLine = regexp.MustCompile(strings.Join([]string{
	`([\w.$]+)\.[\w$]+\.[^\s.(]+\((\w+` + sourceExtension + `):(\d+)\)`,            // the JVM's, after its package
	` \w+ ((?:[A-Za-z]:\\|/)[^:\n]+` + sourceExtension + `):\pL+ (\d+)`,            // .NET's, in any language
	`File "([^"\n]+)", line (\d+)`,                                                 // Python's
	`\(((?:[A-Za-z]:\\|/)[^:\n]+?` + sourceExtension + `):(\d+):\d+\)`,             // V8's, which may hold spaces
	`((?:\b[A-Za-z]:)?[^\s:()'"<>,]+` + sourceExtension + `)(?::|,? line )(\d+)\b`, // most others
}, "|"))

// notOwnCode matches the files of libraries and runtimes, and addresses.
var notOwnCode = regexp.MustCompile(`node_modules/|(?:site|dist)-packages/|/lib/python|/vendor/|/gems/|/pkg/mod/|/src/(?:runtime|testing|reflect)/|/\.cargo/|^/rustc/|^/_/|^//[^/]`)

// locate gives a failed case the place of its failure: the first line of the trace in the test's own
// file, or else the place that the case has, or else the first line in the project's code.
func locate(c *evidence.TestCase, body *trace) {
	var first evidence.TestCase
	reason, _ := wording.SplitDetail(c.Detail)
	for found := range frames(c, reason+"\n"+string(body.head)+"\n"+string(body.tail)) {
		file, line, onJVM := frameOf(found)
		switch {
		case notOwnCode.MatchString(file):
		case isFileOf(c, file):
			if c.File == "" {
				c.File = inGoPackage(c, file)
			}
			c.Line = line
			return
		case first.File == "" && !onJVM: // there, nothing tells a library's frame from the project's
			first.File, first.Line = inGoPackage(c, file), line
		}
	}
	if c.File == "" {
		c.File, c.Line = first.File, first.Line
	}
}

// frames gives sourceLine's groups for each line that it matches.
func frames(c *evidence.TestCase, text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		tried := 0
		for line := range strings.Lines(text) {
			if len(line) > maxFrameBytes || !strings.Contains(line, ".") || !strings.ContainsAny(line, "123456789") || isOtherJVMFrame(c, line) {
				continue
			}
			tried++
			if found := sourceLine.FindStringSubmatch(scan.StripEscapes(line)); tried > maxFrames || found != nil && !yield(found) {
				return
			}
		}
	}
}

// isOtherJVMFrame spares the pattern, which is slow, the many frames of a JVM that are not the test's own.
func isOtherJVMFrame(c *evidence.TestCase, line string) bool {
	file, _, _ := strings.Cut(line[strings.LastIndexByte(line, '(')+1:], ":")
	onJVM := strings.HasSuffix(file, ".java") || strings.HasSuffix(file, ".kt") || strings.HasSuffix(file, ".scala") || strings.HasSuffix(file, ".groovy")
	return onJVM && strings.HasPrefix(strings.TrimSpace(line), "at ") && !isFileOf(c, file)
}

func frameOf(groups []string) (file string, line int, onJVM bool) {
	last := len(groups) - 1
	for groups[last] == "" {
		last--
	}
	file = strings.ReplaceAll(groups[last-1], `\`, "/")
	if groups[1] != "" {
		file = strings.ReplaceAll(groups[1], ".", "/") + "/" + file
	}
	if strings.HasPrefix(file, "///") { // what is left of a file: address
		file = file[2:]
	}
	line, _ = strconv.Atoi(groups[last])
	return strings.Clone(file), line, groups[1] != ""
}

// isFileOf reports whether a file is the test's own: the one that it names, or that its class or suite is named after.
func isFileOf(c *evidence.TestCase, file string) bool {
	base := path.Base(file)
	if c.File != "" {
		return base == path.Base(strings.ReplaceAll(c.File, `\`, "/"))
	}
	words := toDots.Replace("." + c.Suite + "." + c.Class + ".")
	if strings.HasSuffix(base, ".go") {
		return strings.HasSuffix(base, "_test.go")
	}
	stem := strings.TrimSuffix(base, path.Ext(base))
	// A package or folder is often named after the code under test, too.
	return strings.Contains(words, "."+stem+".") && (looksLikeTest.MatchString(stem) || strings.HasSuffix(words, "."+stem+"."))
}

var (
	looksLikeTest = regexp.MustCompile(`(?i)test|spec`)
	toDots        = strings.NewReplacer("/", ".", `\`, ".", "$", ".", "+", ".", " ", ".")
)

// inGoPackage puts the import path before a file that Go's testing package gave by its name alone.
func inGoPackage(c *evidence.TestCase, file string) string {
	if strings.HasSuffix(file, ".go") && !strings.Contains(file, "/") {
		return path.Join(c.Suite, file)
	}
	return file
}
