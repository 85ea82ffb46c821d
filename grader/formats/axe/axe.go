package axe

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

var (
	// axeMarkers tells axe-core's results from other files that have violations.
	axeMarkers = regexp.MustCompile(`"(?:testEngine|inapplicable|impact)"\s*:|dequeuniversity\.com/rules/`)
	axeList    = regexp.MustCompile(`^\[\s*\{`)
	axeLists   = regexp.MustCompile(`"(?:testEngine|violations|inapplicable|nodes)"\s*:`)
)

// Matches recognizes axe-core's results.
func Matches(head *scan.Head) bool {
	return head.JSONKey == "testEngine" || head.JSONKey == "inapplicable" ||
		(head.JSONKey == "violations" || axeList.Match(head.Text) && axeLists.Match(head.Text)) && axeMarkers.Match(head.Text)
}

// axeEntry is a page's results or a rule's. The raw reporter lists rules, whose violations are
// nodes; the others list pages, whose violations are rules with nodes.
type axeEntry struct {
	URL        string     `json:"url"`
	ID         string     `json:"id"`
	Help       string     `json:"help"`
	Impact     string     `json:"impact"`
	Nodes      []axeNode  `json:"nodes"`
	Violations []axeEntry `json:"violations"`
	// Node is set in an entry that stands for a node of the raw reporter.
	Node struct {
		Selector jsontext.Value `json:"selector"`
	} `json:"node"`

	Passes       []scan.Ignored `json:"passes"`
	Incomplete   []axeUndecided `json:"incomplete"`
	Inapplicable []scan.Ignored `json:"inapplicable"`
}

// axeUndecided is a rule that gave no answer. Error is set if that is because it crashed.
type axeUndecided struct {
	Error *scan.Ignored `json:"error"`
}

// axeNode leaves out the element's HTML, which may hold what a user typed or a token.
type axeNode struct {
	Impact string         `json:"impact"`
	Target jsontext.Value `json:"target"`
}

type axeReader struct {
	sink       *evidence.Sink
	incomplete int
}

// Read sends an audit for each page, and its violations.
func Read(f *scan.Source, sink *evidence.Sink) error {
	r := &axeReader{sink: sink}
	err := f.EachDocument(r.document)
	if err != nil || r.incomplete == 0 {
		return err
	}
	return sink.Notices.Send(fmt.Sprintf("Left out %s that axe-core could not decide, which a person has to look at.", wording.Plural(r.incomplete, "check")))
}

func (r *axeReader) document(j *scan.JSON) error {
	if j.PeekKind() == '[' {
		return j.Elements(r.entry)
	}
	return r.entry(j)
}

func (r *axeReader) entry(j *scan.JSON) error {
	var e axeEntry
	if err := j.Decode(&e); err != nil {
		return err
	}
	r.incomplete += len(e.Incomplete)
	rules := e.Violations
	switch {
	case e.ID != "" && e.Nodes != nil: // a list of violations, saved without its page
		rules = []axeEntry{e}
	case e.Violations == nil:
		return j.At(errors.New("there is no list of violations, which is not a clean audit"))
	case e.URL == "" && e.ID != "" && len(e.Violations) > 0:
		for _, raw := range e.Violations {
			e.Nodes = append(e.Nodes, axeNode{raw.Impact, raw.Node.Selector})
		}
		rules = []axeEntry{e}
	case e.ID == "" && e.Passes != nil && e.Inapplicable != nil && len(e.Violations)+len(e.Passes)+len(e.Incomplete)+len(e.Inapplicable) == 0:
		return j.At(errors.New("axe-core ran no rule, which is not a clean audit"))
	}
	crashed := slices.ContainsFunc(e.Incomplete, func(rule axeUndecided) bool { return rule.Error != nil })
	err := r.sink.Audits.Send(evidence.Audit{Failed: crashed})
	for i := 0; i < len(rules) && err == nil; i++ {
		err = r.violation(e.URL, &rules[i])
	}
	return err
}

func (r *axeReader) violation(page string, rule *axeEntry) error {
	// A page's query and fragment are where its secrets are.
	page = page[:strings.IndexAny(page+"?", "?#")]
	if len(rule.Nodes) == 0 {
		rule.Nodes = []axeNode{{}}
	}
	for _, node := range rule.Nodes {
		if err := r.sink.Violations.Send(evidence.Violation{
			Rule: scan.Excerpt(rule.ID), Summary: scan.Excerpt(rule.Help), Impact: strings.ToLower(cmp.Or(rule.Impact, node.Impact)),
			Page: page, Element: scan.Excerpt(selector(node.Target)),
		}); err != nil {
			return err
		}
	}
	return nil
}

// selector joins a target, which has a part for each frame and a list of parts for each shadow root.
func selector(target jsontext.Value) string {
	var text string
	var parts []jsontext.Value
	if json.Unmarshal(target, &text) == nil || json.Unmarshal(target, &parts) != nil {
		return text
	}
	const maxParts = 10
	texts := make([]string, min(len(parts), maxParts))
	for i := range texts {
		var inner []string
		if json.Unmarshal(parts[i], &texts[i]) != nil && json.Unmarshal(parts[i], &inner) == nil {
			texts[i] = strings.Join(inner, " › ")
		}
	}
	return strings.Join(texts, " › ")
}
