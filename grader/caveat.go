package grader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// CaveatKind sorts the lines under a verdict.
type CaveatKind string

// The kinds of caveat.
const (
	CaveatNotChecked   CaveatKind = "not_checked"
	CaveatLostEvidence CaveatKind = "lost_evidence"
	CaveatNotCounted   CaveatKind = "not_counted"
	CaveatOpenFailures CaveatKind = "open_failures"
	CaveatAccepted     CaveatKind = "accepted"
	CaveatLeftOut      CaveatKind = "left_out"
)

// Caveat is one thing that a verdict does not vouch for, so that no Ready is hollow.
type Caveat struct {
	Kind   CaveatKind `json:"kind"`
	Family Family     `json:"family"`
	Text   string     `json:"text"`
}

// Warnings are the caveats to show a person. A run that sent no call to the service, such as one of
// tests alone, had nothing to mock, so that is not worth a warning.
func (s *Scorecard) Warnings() []Caveat {
	return slices.DeleteFunc(slices.Clone(s.Caveats), func(c Caveat) bool {
		return c.Kind == CaveatNotChecked && c.Family == MockFidelity && s.Row(MockFidelity).Unfed() && s.Row(Performance).Unfed()
	})
}

// A caveatList gathers the caveats of one family.
type caveatList struct {
	*FamilyInfo
	row   *FamilyGrade
	tally *Tally
	lines []Caveat
}

func (l *caveatList) addf(kind CaveatKind, format string, args ...any) {
	l.lines = append(l.lines, Caveat{Kind: kind, Family: l.Family, Text: fmt.Sprintf(format, args...)})
}

func (a *Assessment) caveats(m *Measurements) (all []Caveat) {
	in, card := &a.Input, &a.Card
	for i := range card.Families {
		row := &card.Families[i]
		l := caveatList{FamilyInfo: row.Family.info(), row: row, tally: in.Tallies[row.Family]}
		if row.Letter.Graded() {
			l.shrunk(in.History.Base)
			l.notCounted()
			l.accepted()
			if card.Verdict == Ready {
				l.openFailures()
				l.differences(a, m.Findings(row.Family))
			}
		} else if !row.Checked() {
			l.notChecked(in.History.Base)
		}
		if in.RulesVersion() >= 2 {
			l.leftOut(m.Rate(row.Family))
			l.outgrown(a, m.Findings(row.Family))
		}
		all = append(all, l.lines...)
	}
	return all
}

func (l *caveatList) notChecked(base *Base) {
	var before Letter
	if base != nil && l.Kind != KindComparison {
		before = base.Letters[l.Family]
	}
	switch {
	case l.row.Role != Off && before.Graded():
		l.addf(CaveatLostEvidence, "%s was not checked, though its base graded it %s. %s", l.Name, before, l.row.Measured)
	case l.row.Role == Blocks:
		l.addf(CaveatNotChecked, "%s was not checked, so it could not block. %s", l.Name, l.row.Measured)
	}
}

// shrunk warns of a rate, or else a part of one, whose total fell by more than half.
func (l *caveatList) shrunk(base *Base) {
	if base == nil || l.ofChange {
		return
	}
	const words = "%s counted %s%s, less than half of its base's %s."
	var before int64
	for _, part := range base.Parts[l.Family] {
		before += part.Total
	}
	if before == 0 {
		return
	}
	if now := l.tally.Total(); 2*now < before {
		l.addf(CaveatLostEvidence, words, l.Name, l.Unit.Count(now), "", wording.Commas(before))
		return
	}
	for _, part := range base.Parts[l.Family] {
		var now int64
		if at := slices.IndexFunc(l.tally.Parts, func(p PartTally) bool { return p.Name == part.Name }); at >= 0 {
			now = l.tally.Parts[at].Total
		}
		if part.Name != "" && 2*now < part.Total {
			l.addf(CaveatLostEvidence, words, l.Name, l.Unit.Count(now), inPart(part.Name), wording.Commas(part.Total))
		}
	}
}

func (l *caveatList) leftOut(rate *Rate) {
	if rate == nil || l.row.Role == Off {
		return
	}
	var words []string
	for _, left := range rate.LeftOut {
		if left.Count > 0 {
			words = append(words, left.Reason+" ("+wording.Commas(left.Count)+")")
		}
	}
	if len(words) > 0 {
		l.addf(CaveatLeftOut, "Left out of %s: %s.", l.Name, strings.Join(words, "; "))
	}
}

// outgrown says why scanner results that someone accepted are open.
func (l *caveatList) outgrown(a *Assessment, findings []Finding) {
	if l.boundedByCount == nil || len(a.Acceptances) == 0 {
		return
	}
	accepted := map[string]int64{}
	for i := range a.Acceptances {
		maps.Copy(accepted, a.Acceptances[i].Counts)
	}
	grown := 0
	for _, f := range a.open(findings) {
		if accepted[f.Key] > 0 {
			grown++
		}
	}
	if grown > 0 {
		l.addf(CaveatAccepted, "%s has %s open again, with more %s than were accepted.", l.Name, wording.Plural(grown, "finding"), cmp.Or(l.Unit.Many, "results"))
	}
}

func (l *caveatList) notCounted() {
	if l.row.Role == Off && l.row.Letter.Below(C) {
		l.addf(CaveatNotCounted, "%s is at %s (%s) but is not counted: its role is Off.", l.Name, l.row.Letter, l.row.Measured)
	}
}

func (l *caveatList) accepted() {
	if l.tally == nil {
		return
	}
	if l.row.Role == Blocks && !l.row.BelowFloor() && l.row.LetterWithoutAcceptances.Below(l.row.Floor) {
		l.addf(CaveatAccepted, "%s reaches its floor with %s; as recorded it is %s.",
			l.Name, wording.Plural(l.tally.Accepted, "accepted finding"), l.row.LetterWithoutAcceptances)
	}
	if l.tally.Doubled > 0 {
		l.addf(CaveatAccepted, "%s has %s whose count has doubled since.", l.Name, wording.Plural(l.tally.Doubled, "accepted finding"))
	}
}

// openFailures names what a Ready lets through in a blocking family, and failed tests in any case.
func (l *caveatList) openFailures() {
	if l.tally == nil || l.row.Role != Blocks && l.partUnit == nil {
		return
	}
	if _, open := l.ceiling(l.tally); len(open) > 0 {
		l.addf(CaveatOpenFailures, "%s has %s open; %s.", l.Name, wording.List(open), l.tolerance("that"))
	}
	for _, p := range l.tally.Parts {
		part := l.effective(p)
		if failed := part.Total - part.Passed; failed > 0 {
			l.addf(CaveatOpenFailures, "%s %s; %s.", l.failedUnits(failed, part.Name), l.failWord, l.tolerance(l.allowedShare()))
		}
	}
}

// differences lists the open findings of traffic that a Ready lets through.
func (l *caveatList) differences(a *Assessment, findings []Finding) {
	if l.Family != Regression || a.Input.RulesVersion() < 2 {
		return
	}
	var cited Cited
	for _, f := range a.open(findings) {
		if f.Part == PartTraffic && !f.Informational() {
			cited.Add(&f)
		}
	}
	for _, f := range cited.Findings {
		l.addf(CaveatOpenFailures, "Let through: %s (%s, %s).", wording.Clip(f.Title, 160), f.Check, wording.Plural(f.Count, "call"))
	}
	if cited.More > 0 {
		l.addf(CaveatOpenFailures, "Let through: %s.", wording.Plural(cited.More, "more finding"))
	}
}

func (l *caveatList) failedUnits(count int64, part string) string {
	if l.partUnit != nil {
		return l.partUnit(cmp.Or(part, PartTests)).Count(count)
	}
	return l.Unit.Count(count) + inPart(part)
}

func (l *caveatList) allowedShare() string {
	if l.row.Floor == F {
		return "any number"
	}
	return wording.Number(exact.Whole(100).Plus(exact.Decimal(-l.row.Rungs[l.row.Floor.rank()])).Float()) + "%"
}

func (l *caveatList) tolerance(allowed string) string {
	if l.row.Role != Blocks {
		return l.Name + " does not block in this config"
	}
	return "floor " + string(l.row.Floor) + " allows " + allowed
}
