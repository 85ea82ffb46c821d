package sarif

import (
	"regexp"
	"slices"

	"shipgrade/grader/evidence"
)

// sarifTopic is what a rule is known to be about.
type sarifTopic int

const (
	aboutAnything sarifTopic = iota
	aboutSecurity
	aboutStyle
	aboutUnparsedCode
)

// codeQLQuality matches the tags of CodeQL's quality queries, which it runs beside those for security.
var codeQLQuality = regexp.MustCompile(`"(?:quality|maintainability|readability|reliability|correctness|useless-code)"`)

// secretScanner matches the names of tools that look only for leaked secrets. Most mark no rule as one about security.
var secretScanner = regexp.MustCompile(`(?i)secret|(?:git|better)leaks|trufflehog|ggshield|gitguardian|nosey ?parker|kingfisher|talisman|credscan`)

// sarifRuleUse is a rule and the id by which a result names it.
type sarifRuleUse struct {
	rule *sarifRule
	id   string
}

func (s *sarifRules) topicOfResult(r *sarifResult) sarifTopic {
	if r.Properties.isSecurity() {
		return aboutSecurity
	}
	rule, id := s.ruleOf(r)
	topic, known := s.topics[sarifRuleUse{rule, id}]
	if !known {
		topic = s.topicOfRule(rule, id)
		s.topics[sarifRuleUse{rule, id}] = topic
	}
	return topic
}

func (s *sarifRules) topicOfRule(rule *sarifRule, id string) sarifTopic {
	p := &rule.Properties
	switch {
	case rule.isSecurity(), s.findsSecrets:
		return aboutSecurity
	case s.run.tool.Driver.Name == "CodeQL" && codeQLQuality.Match(p.Tags):
		return aboutStyle
	case s.linter == nil:
		return aboutAnything
	case s.linter.isSecurity(id), s.linter.isSecurity(rule.Name), securityWords.Match(p.Tags), securityWords.Match(p.Category):
		return aboutSecurity
	case s.linter.isUnparsed(id):
		return aboutUnparsedCode
	}
	return aboutStyle
}

// describeRun says what the run looked at, and whether a linter met code that it could not check.
func (s *sarifRules) describeRun() (fact evidence.ScanRun) {
	tool := &s.run.tool
	for _, c := range append([]sarifComponent{tool.Driver}, tool.Extensions...) {
		for i := range c.Rules {
			is := s.topicOfRule(&c.Rules[i], c.Rules[i].ID) == aboutSecurity
			fact.SecurityRules, fact.OtherRules = fact.SecurityRules || is, fact.OtherRules || !is
		}
	}
	fact.SecurityRules = fact.SecurityRules || s.findsSecrets
	if s.linter == nil {
		return fact
	}
	hasPlugin := slices.ContainsFunc(tool.Extensions, func(c sarifComponent) bool { return s.linter.isSecurity(c.Name) })
	fact.LintOnly = !fact.SecurityRules && !hasPlugin
	for i := range s.run.open {
		topic := s.topicOfResult(&s.run.open[i])
		fact.LintOnly = fact.LintOnly && topic != aboutSecurity
		fact.Failed = fact.Failed || topic == aboutUnparsedCode
	}
	return fact
}
