package sarif

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

type sarifTool struct {
	Driver     sarifComponent   `json:"driver"`
	Extensions []sarifComponent `json:"extensions"`
}

type sarifComponent struct {
	Name  string      `json:"name"`
	GUID  string      `json:"guid"`
	Rules []sarifRule `json:"rules"`
	// Notifications are the kinds of thing that the tool says about its own run.
	Notifications []sarifRule `json:"notifications"`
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

type sarifText struct {
	Text string `json:"text"`
}

type sarifLevel struct {
	Level string `json:"level"`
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
		// State is how one published schema spells Status.
		State string `json:"state"`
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
		for _, status := range []string{s.Status, s.State} {
			if status != "" && !strings.EqualFold(status, "accepted") {
				return false
			}
		}
	}
	return len(r.Suppressions) > 0
}

// itemAt returns the one at an index that may be absent or out of range, or nil.
func itemAt[T any](list []T, index *int) *T {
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
	// linter is nil unless the tool is one.
	linter *linter
	// topics remembers each rule's, since a linter's patterns take several times as long as reading its log.
	topics map[sarifRuleUse]sarifTopic
	// unlisted stands for every rule that the run does not describe.
	unlisted sarifRule
	// findsSecrets is whether the tool is a secret scanner.
	findsSecrets bool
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
	s := &sarifRules{
		run: run, byName: map[sarifRuleName]*sarifRule{}, overrides: map[sarifOverride]string{},
		linter: linterNamed(run.tool.Driver.Name), topics: map[sarifRuleUse]sarifTopic{},
		findsSecrets: secretScanner.MatchString(run.tool.Driver.Name),
	}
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
	if found := itemAt(tool.Extensions, ref.Component.Index); found != nil {
		return found
	}
	at := slices.IndexFunc(tool.Extensions, func(c sarifComponent) bool {
		return c.GUID != "" && c.GUID == ref.Component.GUID || c.Name == ref.Component.Name
	})
	return cmp.Or(itemAt(tool.Extensions, &at), &tool.Driver)
}

// find trusts an index only while the id agrees with it, as it may not after logs were merged.
// A result's id may have one more /part than its rule's.
func (s *sarifRules) find(ref sarifReference) *sarifRule {
	c := s.component(ref)
	parent := ref.ID[:max(0, strings.LastIndexByte(ref.ID, '/'))]
	indexed := itemAt(c.Rules, ref.Index)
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

// ruleOf returns a result's rule, and the id under which the result counts.
func (s *sarifRules) ruleOf(r *sarifResult) (*sarifRule, string) {
	ref := r.Rule
	ref.ID, ref.Index = cmp.Or(r.RuleID, ref.ID), cmp.Or(ref.Index, r.RuleIndex)
	rule := cmp.Or(s.find(ref), &s.unlisted)
	return rule, cmp.Or(ref.ID, rule.ID)
}

func (s *sarifRules) describe(r *sarifResult) evidence.ScanResult {
	rule, id := s.ruleOf(r)
	invocation := *cmp.Or(r.Provenance.Invocation, new(0))
	level := cmp.Or(r.Level, s.overrides[sarifOverride{invocation, rule}], rule.Default.Level, "warning")
	topic := s.topicOfResult(r)
	fact := evidence.ScanResult{
		Rule:     cmp.Or(scan.Excerpt(id), "unnamed_rule"),
		Summary:  scan.Excerpt(cmp.Or(rule.Short.Text, rule.Full.Text, rule.Name)),
		Security: topic == aboutSecurity, Style: topic == aboutStyle || topic == aboutUnparsedCode, IsError: strings.EqualFold(level, "error"),
	}
	fact.Secret = s.findsSecrets && (fact.IsError || strings.EqualFold(level, "warning"))
	fact.Severity, fact.FormerSeverity = s.severityOf(&r.Properties, &rule.Properties, level)
	return fact
}

// place returns a result's file, from the scanner's working directory if it lies there, so that
// it is the same on every runner.
func (run *sarifRun) place(r *sarifResult) (place string, line int) {
	if len(r.Locations) == 0 {
		return "", 0
	}
	first := &r.Locations[0]
	place = cmp.Or(first.Physical.Artifact.URI, *cmp.Or(itemAt(run.artifacts, first.Physical.Artifact.Index), new("")))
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
