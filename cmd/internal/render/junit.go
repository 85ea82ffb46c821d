package render

import (
	"encoding/xml"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Comment string     `xml:",comment"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit words a report as one case for each family. It has a failure exactly when the verdict is
// not Ready: in the families that block, or if none can be blamed, in all.
func JUnit(r *report.Report) (string, error) {
	card, failures := &r.Readiness, r.Failures()
	suite := junitSuite{Output: junitOutput(r)}
	for _, info := range grader.Families() {
		if info.Optional && card.Row(info.Family) == nil {
			continue
		}
		c := familyCase(card, info.Family, failures)
		if c.Failure != nil && r.Status != report.Running && !r.Shards.Complete() {
			c.Failure.Message += " " + r.Shards.String()
		}
		c.Name = info.Name
		suite.add(r.Service, c)
	}
	return suite.document(r.Service)
}

func (s *junitSuite) add(service string, c junitCase) {
	c.Class = strings.TrimSuffix("shipgrade."+service, ".")
	if c.Failure != nil {
		s.Failures++
	} else if c.Skipped != nil {
		s.Skipped++
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

func (s *junitSuite) document(service string) (string, error) {
	s.Name = strings.TrimSpace("Shipgrade " + service)
	text, err := xml.MarshalIndent(junitSuites{Comment: " " + Signature + " ", Suite: *s}, "", "  ")
	return xml.Header + string(text) + "\n", err
}

// junitOutput is the verdict with all that it does not vouch for.
func junitOutput(r *report.Report) string {
	p, card := &printer{}, &r.Readiness
	p.linef("%s. %s", card.Verdict.Label(), grader.BriefSummary(card.Summary))
	for _, caveat := range card.Warnings() {
		p.linef("%s", caveat.Text)
	}
	for _, notice := range r.Notices {
		p.linef("Notice: %s", notice)
	}
	return strings.TrimSpace(p.String() + r.URL)
}

func familyCase(card *grader.Scorecard, family grader.Family, failures report.Failures) junitCase {
	row := card.Row(family)
	if row == nil || card.Verdict != grader.Ready && len(card.PathToReady) == 0 {
		return junitCase{Failure: &junitOutcome{Message: card.Verdict.Label() + ". " + grader.BriefSummary(card.Summary)}}
	}
	if i := slices.IndexFunc(card.PathToReady, func(s grader.Shortfall) bool { return s.Family == family }); i >= 0 {
		p := &printer{}
		p.shortfalls("What gets this build to ready", card.PathToReady[i:i+1], failures)
		return junitCase{Failure: &junitOutcome{Message: card.PathToReady[i].Headline(), Text: strings.TrimSpace(p.String())}}
	}
	if !row.Letter.Graded() {
		return junitCase{Skipped: &junitOutcome{Message: "n/a: " + row.Measured}}
	}
	summary := string(row.Letter) + ": " + measured(row) + ". " + row.Role.Label(row.Floor) + "."
	if row.Role == grader.Off {
		return junitCase{Skipped: &junitOutcome{Message: summary}}
	}
	return junitCase{Output: summary}
}
