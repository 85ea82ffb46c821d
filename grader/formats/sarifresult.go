package formats

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

type sarifTool struct {
	Driver     sarifComponent   `json:"driver"`
	Extensions []sarifComponent `json:"extensions"`
}

type sarifComponent struct {
	Name  string      `json:"name"`
	GUID  string      `json:"guid"`
	Rules []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID         string          `json:"id"`
	GUID       string          `json:"guid"`
	Name       string          `json:"name"`
	Short      sarifText       `json:"shortDescription"`
	Full       sarifText       `json:"fullDescription"`
	Default    sarifLevel      `json:"defaultConfiguration"`
	Properties sarifProperties `json:"properties"`
	Relations  []struct {
		Target sarifReference `json:"target"`
	} `json:"relationships"`
}

// isSecurity goes by a rule's tags, its security severity, or its place in the CWE.
func (r *sarifRule) isSecurity() bool {
	for _, relation := range r.Relations {
		if c := relation.Target.Component; c != nil && strings.EqualFold(c.Name, "CWE") {
			return true
		}
	}
	return r.Properties.isSecurity()
}

func (t *sarifTool) kindsOfRule() (security, other bool) {
	for _, c := range append([]sarifComponent{t.Driver}, t.Extensions...) {
		for i := range c.Rules {
			is := c.Rules[i].isSecurity()
			security, other = security || is, other || !is
		}
	}
	return security, other
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifLevel struct {
	Level string `json:"level"`
}

type sarifProperties struct {
	// Severity is a number, or a string that holds a number or a word.
	Severity jsontext.Value `json:"security-severity"`
	// Tags should be a list of strings, but nothing else depends on that.
	Tags jsontext.Value `json:"tags"`
}

func (p sarifProperties) isSecurity() bool {
	return p.severity() != "" || bytes.Contains(bytes.ToLower(p.Tags), []byte(`"security"`))
}

type sarifInvocation struct {
	Successful *bool         `json:"executionSuccessful"`
	Directory  sarifArtifact `json:"workingDirectory"`
	Overrides  []struct {
		Rule          sarifReference `json:"descriptor"`
		Configuration sarifLevel     `json:"configuration"`
	} `json:"ruleConfigurationOverrides"`
}

type sarifArtifact struct {
	URI   string `json:"uri"`
	Index *int   `json:"index"`
}

type sarifReference struct {
	ID        string `json:"id"`
	GUID      string `json:"guid"`
	Index     *int   `json:"index"`
	Component *struct {
		Name  string `json:"name"`
		GUID  string `json:"guid"`
		Index *int   `json:"index"`
	} `json:"toolComponent"`
}

type sarifResult struct {
	RuleID       string          `json:"ruleId"`
	RuleIndex    *int            `json:"ruleIndex"`
	Rule         sarifReference  `json:"rule"`
	Kind         string          `json:"kind"`
	Level        string          `json:"level"`
	Baseline     string          `json:"baselineState"`
	Properties   sarifProperties `json:"properties"`
	Locations    []sarifLocation `json:"locations"`
	Suppressions []struct {
		Status string `json:"status"`
	} `json:"suppressions"`
	Provenance struct {
		Invocation *int `json:"invocationIndex"`
	} `json:"provenance"`
}

type sarifLocation struct {
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   struct {
			Line int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Logical []struct {
		Name      string `json:"name"`
		Qualified string `json:"fullyQualifiedName"`
	} `json:"logicalLocations"`
}

// isProblem takes a kind that SARIF does not know for a failure.
func (r *sarifResult) isProblem() bool {
	return r.Baseline != "absent" && !slices.Contains([]string{"pass", "open", "informational", "notApplicable", "review"}, r.Kind)
}

// isSuppressed is false while any suppression is rejected or under review.
func (r *sarifResult) isSuppressed() bool {
	for _, s := range r.Suppressions {
		if s.Status != "" && s.Status != "accepted" {
			return false
		}
	}
	return len(r.Suppressions) > 0
}

// element returns the one at an index that may be absent or out of range, or nil.
func element[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}

// sarifRules finds the rules of one run.
type sarifRules struct {
	run *sarifRun
	// byName is by id and by guid: within a component, or under nil within any.
	byName    map[sarifRuleName]*sarifRule
	overrides map[sarifOverride]string
}

type sarifRuleName struct {
	component *sarifComponent
	name      string
}

type sarifOverride struct {
	invocation int
	rule       *sarifRule
}

func newSARIFRules(run *sarifRun) *sarifRules {
	s := &sarifRules{run, map[sarifRuleName]*sarifRule{}, map[sarifOverride]string{}}
	s.index(&run.tool.Driver)
	for i := range run.tool.Extensions {
		s.index(&run.tool.Extensions[i])
	}
	for i, invocation := range run.invocations {
		for _, override := range invocation.Overrides {
			s.overrides[sarifOverride{i, s.find(override.Rule)}] = override.Configuration.Level
		}
	}
	return s
}

func (s *sarifRules) index(c *sarifComponent) {
	for i := range c.Rules {
		rule := &c.Rules[i]
		for _, key := range []sarifRuleName{{c, rule.ID}, {c, rule.GUID}, {nil, rule.ID}, {nil, rule.GUID}} {
			if key.name != "" && s.byName[key] == nil {
				s.byName[key] = rule
			}
		}
	}
}

func (s *sarifRules) component(ref sarifReference) *sarifComponent {
	tool := &s.run.tool
	if ref.Component == nil {
		return &tool.Driver
	}
	if found := element(tool.Extensions, ref.Component.Index); found != nil {
		return found
	}
	at := slices.IndexFunc(tool.Extensions, func(c sarifComponent) bool {
		return c.GUID != "" && c.GUID == ref.Component.GUID || c.Name == ref.Component.Name
	})
	return cmp.Or(element(tool.Extensions, &at), &tool.Driver)
}

// find trusts an index only while the id agrees with it, as it may not after logs were merged.
// A result's id may have one more /part than its rule's.
func (s *sarifRules) find(ref sarifReference) *sarifRule {
	c := s.component(ref)
	parent := ref.ID[:max(0, strings.LastIndexByte(ref.ID, '/'))]
	indexed := element(c.Rules, ref.Index)
	if indexed != nil && (ref.ID == "" || indexed.ID == ref.ID) {
		return indexed
	}
	for _, key := range []sarifRuleName{{c, ref.GUID}, {c, ref.ID}, {nil, ref.GUID}, {nil, ref.ID}, {c, parent}, {nil, parent}} {
		if rule := s.byName[key]; rule != nil {
			return rule
		}
	}
	return indexed
}

func (s *sarifRules) describe(r *sarifResult) evidence.ScanResult {
	ref := r.Rule
	ref.ID, ref.Index = cmp.Or(r.RuleID, ref.ID), cmp.Or(ref.Index, r.RuleIndex)
	rule := cmp.Or(s.find(ref), &sarifRule{})
	invocation := *cmp.Or(r.Provenance.Invocation, new(0))
	level := cmp.Or(r.Level, s.overrides[sarifOverride{invocation, rule}], rule.Default.Level, "warning")
	return evidence.ScanResult{
		Rule:     cmp.Or(excerpt(ref.ID), excerpt(rule.ID), "unnamed_rule"),
		Summary:  excerpt(cmp.Or(rule.Short.Text, rule.Full.Text, rule.Name)),
		Severity: cmp.Or(r.Properties.severity(), rule.Properties.severity(), severityOfLevel(level)),
		Security: r.Properties.isSecurity() || rule.isSecurity(), IsError: strings.EqualFold(level, "error"),
	}
}

func (p sarifProperties) severity() grader.Severity {
	word := grader.Severity(strings.ToLower(strings.Trim(string(p.Severity), `" `)))
	switch score, err := strconv.ParseFloat(string(word), 64); {
	case word == grader.Critical, word == grader.High, word == grader.Medium, word == grader.Low:
		return word
	case err != nil:
		return ""
	case score >= 9:
		return grader.Critical
	case score >= 7:
		return grader.High
	case score >= 4:
		return grader.Medium
	case score >= 0:
		return grader.Low
	}
	return ""
}

func severityOfLevel(level string) grader.Severity {
	switch strings.ToLower(level) {
	case "error":
		return grader.High
	case "warning":
		return grader.Medium
	}
	return grader.Low
}

// place returns a result's file, from the scanner's working directory if it lies there, so that
// it is the same on every runner.
func (run *sarifRun) place(r *sarifResult) (place string, line int) {
	if len(r.Locations) == 0 {
		return "", 0
	}
	first := &r.Locations[0]
	place = cmp.Or(first.Physical.Artifact.URI, *cmp.Or(element(run.artifacts, first.Physical.Artifact.Index), new("")))
	if place == "" && len(first.Logical) > 0 {
		return cmp.Or(first.Logical[0].Qualified, first.Logical[0].Name), 0
	}
	if strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://") {
		return place, 0
	}
	place = filePath(place)
	if len(run.invocations) > 0 && run.invocations[0].Directory.URI != "" {
		place = strings.TrimPrefix(place, strings.TrimSuffix(filePath(run.invocations[0].Directory.URI), "/")+"/")
	}
	return place, first.Physical.Region.Line
}

func filePath(uri string) string {
	if plain, err := url.PathUnescape(uri); err == nil {
		uri = plain
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(uri, "file:"), "//"), "./")
}
