package grader

import "slices"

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
	cover Cover
	// place is that of the covering acceptance in its list.
	place int
}

// A nameIndex holds every name of a report's findings: each finding's own, followed by its aliases.
type nameIndex struct {
	names []findingName
	byKey map[string][]*findingName
}

func indexNames(m *Measurements) *nameIndex {
	x := &nameIndex{}
	m.eachFinding(func(f familyFinding) {
		x.names = append(x.names, findingName{familyFinding: f})
		for _, alias := range f.Aliases {
			x.names = append(x.names, findingName{familyFinding: familyFinding{f.family, new(f.as(alias, f.family))}})
		}
	})
	x.byKey = make(map[string][]*findingName, len(x.names))
	for i := range x.names {
		name := &x.names[i]
		x.byKey[name.Key] = append(x.byKey[name.Key], name)
	}
	return x
}

// matching returns the names that a match takes in.
func (x *nameIndex) matching(m *Match) (names []*findingName) {
	if m.Kind.wildcard() {
		for i := range x.names {
			if name := &x.names[i]; m.coversName(name.family, name.Finding) {
				names = append(names, name)
			}
		}
		return names
	}
	for key := range m.Counts {
		names = append(names, x.byKey[key]...)
	}
	return slices.DeleteFunc(names, func(name *findingName) bool { return !m.coversName(name.family, name.Finding) })
}

// covers returns, by key, the cover of each finding whose own name is covered, or else whose
// covered aliases make up its count.
func (x *nameIndex) covers() map[string]Cover {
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
	index := indexNames(m)
	var applied []Acceptance
	for place, a := range acceptances {
		names, counts := index.matching(&a.Match), map[string]int64{}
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
		if len(names) > 0 {
			a.Counts = counts
			applied = append(applied, a)
		}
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
