package sarif

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader"
)

// sarifProperties keeps its values raw, since a property bag may hold anything under any name.
type sarifProperties struct {
	// Score is a number, or a string that holds a number or a word.
	Score         jsontext.Value `json:"security-severity"`
	Severity      jsontext.Value `json:"severity"`
	IssueSeverity jsontext.Value `json:"issue_severity"`
	Tags          jsontext.Value `json:"tags"`
	Category      jsontext.Value `json:"category"`
}

var worstFirst = []grader.Severity{grader.Critical, grader.High, grader.Medium, grader.Low}

func unquotedLower(v jsontext.Value) string { return strings.ToLower(strings.Trim(string(v), `" `)) }

func severityOfWord(v jsontext.Value) grader.Severity {
	if word := grader.Severity(unquotedLower(v)); slices.Contains(worstFirst, word) {
		return word
	}
	return ""
}

// scored returns the band of the security-severity, and whether that is 0.
func (p *sarifProperties) scored() (band grader.Severity, zero bool) {
	if len(p.Score) == 0 {
		return "", false
	}
	score, err := strconv.ParseFloat(unquotedLower(p.Score), 64)
	switch {
	case err != nil:
		return severityOfWord(p.Score), false
	case score >= 9:
		return grader.Critical, false
	case score >= 7:
		return grader.High, false
	case score >= 4:
		return grader.Medium, false
	case score >= 0:
		return grader.Low, score == 0
	}
	return "", false
}

// named returns the severity that a tool gives in a word, as a property or as a tag in capitals.
func (p *sarifProperties) named() grader.Severity {
	word := cmp.Or(severityOfWord(p.IssueSeverity), severityOfWord(p.Severity))
	for i := 0; word == "" && len(p.Tags) > 0 && i < len(worstFirst); i++ {
		if bytes.Contains(p.Tags, []byte(`"`+strings.ToUpper(string(worstFirst[i]))+`"`)) {
			word = worstFirst[i]
		}
	}
	return word
}

func (p *sarifProperties) isSecurity() bool {
	band, _ := p.scored()
	return band != "" || bytes.Contains(bytes.ToLower(p.Tags), []byte(`"security"`))
}

// severityOf passes over a score of 0, which stands in for a missing one. Rules version 1, whose
// severity is former, takes that for low and reads no words outside the score.
func (s *sarifRules) severityOf(result, rule *sarifProperties, level string) (severity, former grader.Severity) {
	for _, p := range []*sarifProperties{result, rule} {
		band, zero := p.scored()
		if !zero {
			severity = cmp.Or(severity, band)
		}
		former = cmp.Or(former, band)
	}
	if severity == "" {
		severity = cmp.Or(result.named(), rule.named(), s.severityOfToolLevel(level))
	}
	return severity, cmp.Or(former, severityOfLevel(level))
}

// severityOfToolLevel stops at medium for a linter, whose error says that a rule is enforced and not how grave it is.
func (s *sarifRules) severityOfToolLevel(level string) grader.Severity {
	severity := severityOfLevel(level)
	if s.linter != nil && severity == grader.High {
		return grader.Medium
	}
	return severity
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
