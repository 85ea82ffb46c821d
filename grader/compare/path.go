package compare

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/config"
)

type stepKind byte

const (
	memberStep stepKind = iota
	// entryStep is a member whose key is data, such as an id.
	entryStep
	elementStep
	// chunkStep is a line or a tag of a text.
	chunkStep
	// headerStep is a response header, and the whole of its path.
	headerStep
)

// step is one step of the way into the recorded body.
type step struct {
	kind  stepKind
	key   string
	index int
	// labelled is true for the value of an entry such as {"name": "DB_PASSWORD", "value": …}.
	labelled bool
}

var plainKey = regexp.MustCompile(`^[\pL\pN_$@:-]+$`)

// field writes the current path so that it is the same for every element and entry.
func (d *diff) field() string {
	if d.inHeader() {
		return d.path[0].key
	}
	var out strings.Builder
	out.WriteByte('$')
	for _, s := range d.path {
		switch {
		case s.kind == chunkStep:
		case s.kind == elementStep:
			out.WriteString("[*]")
		case s.kind == entryStep:
			out.WriteString(".*")
		case payload.PrefixLength(s.key, payload.IsURLSafe) == len(s.key) && s.key != "" || plainKey.MatchString(s.key):
			out.WriteString("." + s.key)
		default:
			out.WriteString("[" + strconv.Quote(s.key) + "]")
		}
	}
	return out.String()
}

func (d *diff) inHeader() bool { return len(d.path) > 0 && d.path[0].kind == headerStep }

func (d *diff) position() position {
	at := position{call: d.index}
	for _, s := range d.path {
		at.path = payload.Mix(payload.Hash(at.path, s.key), uint64(s.index))
	}
	return at
}

func (d *diff) ignoredHere() bool {
	return slices.ContainsFunc(d.rules, func(rule config.IgnoredPath) bool { return pathMatches(rule.Steps, d.path) })
}

// pathMatches matches as a glob does: only the last deep step is ever tried again further down.
func pathMatches(rule []config.PathStep, path []step) bool {
	if len(rule) > len(path) || len(rule) > 0 && !stepMatches(rule[len(rule)-1], path[len(path)-1]) {
		return false
	}
	r, retryRule, retryPath := 0, -1, 0
	for p := 0; p < len(path); p++ {
		if r < len(rule) && rule[r].Deep {
			retryRule, retryPath = r, p
		}
		switch {
		case r < len(rule) && stepMatches(rule[r], path[p]):
			r++
		case retryRule < 0:
			return false
		default:
			r, p = retryRule, retryPath
		}
	}
	return r == len(rule)
}

func stepMatches(want config.PathStep, s step) bool {
	if want.Header {
		return s.kind == headerStep && want.Key == s.key
	}
	if want.Element {
		return s.kind == elementStep && (want.Any || want.Index == s.index)
	}
	return s.kind <= entryStep && (want.Any || want.Key == s.key)
}
