package security

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// frame is how one runtime writes a line of a stack trace.
type frame struct {
	language string
	// hints are cheap to look for, and one of them is in every text that pattern matches.
	// Without them, a capture whose bodies hold links and times takes three times as long.
	hints   []string
	pattern func() *regexp.Regexp
}

// newFrame takes its hints with "|" between them.
func newFrame(language, hints, pattern string) frame {
	return frame{language, strings.Split(hints, "|"), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var frames = []frame{
	newFrame("JVM", ".java:|.kt:|.scala:|.groovy:|.clj:", `[\w$]\.[\w$<>]+\([\w$]+\.(?:java|kt|scala|groovy|clj):\d+\)`),
	newFrame("Python", "most recent call", `Traceback \(most recent call last\)`),
	newFrame("Python", ", line ", `File (?:"|&quot;|\\")[^"\n]+\.py(?:"|&quot;|\\"), line \d+`),
	newFrame("JavaScript", "js:|.ts:|.mts:|.cts:|sx:|node:", `(?:^|[\s;>])at (?:[^\n()]{1,200} \()?(?:node:[\w/.-]+|[^\s()]+\.[cm]?[jt]sx?):\d+:\d+`),
	newFrame("Go", "goroutine ", `goroutine \d+ \[\w[^\]\n]*\]:`),
	newFrame("Go", ".go:", `\t\S+\.go:\d+|\.go:\d+ [+(]0x`),
	newFrame(".NET", ":line |   at ", `at [\w.<>`+"`"+`\[\],+]+\([^)\n]*\) in [^\n]{1,300}:line \d+|(?m:^) {3}at \w+(?:\.[\w<>`+"`"+`\[\],+]+){2,}\(`),
	newFrame("Ruby", ".rb:", `\.rb:\d+:in (?:['`+"`"+`]|&#39;)`),
	newFrame("PHP", ".php(| on line ", `#\d+ \S+\.php\(\d+\): |\.php(?:</b>)? on line (?:<b>)?\d+`),
	newFrame("Rust", "panicked at", `panicked at [^\n]*\.rs:\d+`),
	newFrame("Elixir", ".ex:|.exs:", `\.exs?:\d+: [\w.]+/\d`),
}

// traceLanguage returns the runtime whose stack trace a value holds or is part of, or "".
func traceLanguage(v *value) string {
	// Some frameworks give each frame as an object.
	if v.number {
		if name := v.name(0); (name == "line" || name == "lineNumber" || name == "lineno") && containsAny(v.name(1), "trace", "stack", "frames") {
			return "a list of frames"
		}
		return ""
	}
	const shortest = 16
	if len(v.text) < shortest || !strings.ContainsAny(v.text, `("`) && !mayNameLine(v.text) {
		return ""
	}
	for _, f := range frames {
		if f.occursIn(v.text) {
			return f.language
		}
	}
	return ""
}

func mayNameLine(text string) bool {
	return strings.IndexByte(text, '.') >= 0 && (strings.IndexByte(text, ':') >= 0 || strings.Contains(text, " line "))
}

func (f *frame) occursIn(text string) bool {
	return slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(text, hint) }) && f.pattern().MatchString(text)
}
