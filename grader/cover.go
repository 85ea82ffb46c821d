package grader

import (
	"slices"

	"shipgrade/grader/pathglob"
)

// Cover says which acceptance took a finding out of the measure.
type Cover struct {
	AcceptanceID string `json:"acceptance_id"`
	// Was is the finding's count when it was accepted; 0 if it appeared later.
	Was int64 `json:"count_when_accepted,omitzero"`
}

// Doubled reports whether a finding has at least doubled since it was accepted.
func (c Cover) Doubled(count int64) bool { return c.Was > 0 && count >= 2*c.Was }

// A findingName is a finding under its own name or one of its aliases.
type findingName struct {
	familyFinding
	own   *Finding
	cover Cover
	// place is that of the covering acceptance in its list.
	place int
}

// A FindingIndex finds what an acceptance covers in one report, without trying it on every finding.
type FindingIndex struct {
	// names holds each finding's own, followed by its aliases.
	names []findingName
	// The rest is made for the first acceptance that needs it.
	byTerm map[AcceptanceKind]map[string][]int
	paths  *pathglob.Index
}

// IndexFindings returns the index of normalized measurements.
func IndexFindings(m *Measurements) *FindingIndex {
	x := &FindingIndex{byTerm: map[AcceptanceKind]map[string][]int{}}
	m.eachFinding(func(f familyFinding) {
		x.names = append(x.names, findingName{familyFinding: f, own: f.Finding})
		for _, alias := range f.Aliases {
			x.names = append(x.names, findingName{familyFinding: familyFinding{f.family, new(f.as(alias, f.family))}, own: f.Finding})
		}
	})
	return x
}

// HasCovered reports whether a match covers any finding.
func (x *FindingIndex) HasCovered(m *Match) bool {
	return slices.ContainsFunc(x.matching(m), func(name *findingName) bool { return m.Covers(name.family, name.own) })
}

// matching returns the names that a match takes in.
func (x *FindingIndex) matching(m *Match) (names []*findingName) {
	for _, at := range x.candidates(m) {
		if name := &x.names[at]; m.coversName(name.family, name.Finding, name.own) {
			names = append(names, name)
		}
	}
	return names
}

// candidates returns the places of all the names that a match takes in, and of few others.
func (x *FindingIndex) candidates(m *Match) (places []int) {
	switch m.Kind {
	case AcceptField:
		return x.by(AcceptField, func(f *Finding) string { return f.Field })[m.Field]
	case AcceptCheck:
		term := func(check, endpoint string) string { return check + "\x00" + WithoutParameterNames(endpoint) }
		return x.by(AcceptCheck, func(f *Finding) string { return term(f.Check, f.Endpoint) })[term(m.Check, m.Endpoint)]
	case AcceptGlob:
		return x.byPath().Matching(m.Glob)
	}
	if len(m.Counts) >= len(x.names) {
		for at := range x.names {
			places = append(places, at)
		}
		return places
	}
	byKey := x.by(AcceptFindings, func(f *Finding) string { return f.Key })
	for key := range m.Counts {
		places = append(places, byKey[key]...)
	}
	return places
}

// by returns the places of the names by the term that a kind of acceptance goes by.
func (x *FindingIndex) by(kind AcceptanceKind, termOf func(*Finding) string) map[string][]int {
	if x.byTerm[kind] == nil {
		places := make(map[string][]int, len(x.names))
		for at := range x.names {
			term := termOf(x.names[at].Finding)
			places[term] = append(places[term], at)
		}
		x.byTerm[kind] = places
	}
	return x.byTerm[kind]
}

func (x *FindingIndex) byPath() *pathglob.Index {
	if x.paths == nil {
		paths := make([]string, len(x.names))
		for at := range x.names {
			paths[at] = x.names[at].Path()
		}
		x.paths = pathglob.NewIndex(paths)
	}
	return x.paths
}

// covers returns, by key, the cover of each finding whose own name is covered, or else whose
// covered aliases make up its count.
func (x *FindingIndex) covers() map[string]Cover {
	covers := map[string]Cover{}
	for i := 0; i < len(x.names); i += 1 + len(x.names[i].Aliases) {
		own := &x.names[i]
		if own.cover.AcceptanceID != "" {
			covers[own.Key] = own.cover
			continue
		}
		var sum Cover
		var units int64
		newest := -1
		for _, alias := range x.names[i+1 : i+1+len(own.Aliases)] {
			if alias.cover.AcceptanceID == "" {
				continue
			}
			units, sum.Was = units+alias.Count, sum.Was+alias.cover.Was
			if alias.place > newest {
				sum.AcceptanceID, newest = alias.cover.AcceptanceID, alias.place
			}
		}
		if units >= own.Count {
			covers[own.Key] = sum
		}
	}
	return covers
}

// cover matches findings to acceptances, given oldest first. It returns the covers by finding
// key, and a copy of each acceptance that matched, with its Counts cut down to these findings.
// The newest acceptance wins, unless only an older one knows the count that was accepted.
// Scanner results that were accepted by key are covered only up to that count.
func cover(m *Measurements, acceptances []Acceptance, rules int) (map[string]Cover, []Acceptance) {
	if len(acceptances) == 0 {
		return map[string]Cover{}, nil
	}
	index := IndexFindings(m)
	var applied []Acceptance
	for place := range acceptances {
		names := index.matching(&acceptances[place].Match)
		if len(names) == 0 {
			continue
		}
		a, counts := acceptances[place], map[string]int64{}
		for _, name := range names {
			was, known := a.Counts[name.Key]
			if known {
				counts[name.Key] = was
			}
			bounded := name.family.info().boundedByCount
			outgrown := rules >= 2 && !a.Kind.wildcard() && bounded != nil && bounded(name.Finding) && name.Count > was
			if !outgrown && (known || name.cover.Was == 0) {
				name.cover, name.place = Cover{AcceptanceID: a.ID, Was: was}, place
			}
		}
		a.Counts = counts
		applied = append(applied, a)
	}
	return index.covers(), applied
}

// trafficChecks are the checks of Security that count calls, so that a count follows the length of the run.
var trafficChecks = []string{
	CheckAuthNotEnforced, CheckAuthUnverified, CheckSensitiveData, CheckCredentialInQuery, CheckCleartextCredentials,
	CheckCookieFlags, CheckStackTrace, CheckMissingSecurityHeader,
}

// isScannerResult reports whether each unit of the finding's count is a weakness of its own.
func isScannerResult(f *Finding) bool { return !slices.Contains(trafficChecks, f.Check) }
