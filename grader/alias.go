package grader

import (
	"cmp"
	"slices"
	"strings"
)

// maxAliases bounds the aliases of one finding. Units whose alias is dropped match no acceptance by it.
const maxAliases = 32

// Alias is another name for some of a finding's units: the one that they have without a spec, or had
// in an earlier release. An empty field is the finding's own. Acceptances made under such names
// cover the finding if together they cover all of its units.
type Alias struct {
	Part     string   `json:"part,omitempty"`
	Check    string   `json:"check,omitempty"`
	Endpoint string   `json:"endpoint,omitempty"`
	Field    string   `json:"field,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	Count    int64    `json:"count"`
}

// compareAliasNames puts short paths first, so that the one name without a base path outlasts the
// many that slugs can give.
func compareAliasNames(a, b Alias) int {
	return cmp.Or(cmp.Compare(strings.Count(a.Endpoint, "/"), strings.Count(b.Endpoint, "/")), cmp.Compare(a.Endpoint, b.Endpoint), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Check, b.Check),
		cmp.Compare(a.Part, b.Part), cmp.Compare(a.Severity, b.Severity))
}

// AddAliases adds to a sorted list, and sums the counts of equal names. The order of calls does not
// show in the result.
func AddAliases(list []Alias, more ...Alias) []Alias {
	for _, alias := range more {
		at, found := slices.BinarySearchFunc(list, alias, compareAliasNames)
		switch {
		case found:
			list[at].Count = min(list[at].Count+alias.Count, maxCount)
		case at < maxAliases:
			list = slices.Insert(list[:min(len(list), maxAliases-1)], at, alias)
		}
	}
	return list
}

// as returns the finding that the alias's units would have made.
func (f *Finding) as(a Alias, family Family) Finding {
	other := Finding{
		Part: cmp.Or(a.Part, f.Part), Check: cmp.Or(a.Check, f.Check), Endpoint: cmp.Or(a.Endpoint, f.Endpoint),
		Field: cmp.Or(a.Field, f.Field), Severity: cmp.Or(a.Severity, f.Severity), Count: a.Count,
	}
	other.clean(family)
	return other
}

// cleanAliases masks and bounds aliases as Finding.clean does their finding.
func cleanAliases(aliases []Alias) (clean []Alias) {
	for _, a := range aliases {
		a.Part, a.Check, a.Endpoint, a.Field = CleanName(a.Part), CleanName(a.Check), CleanName(a.Endpoint), CleanName(a.Field)
		a.Severity, a.Count = Severity(CleanName(string(a.Severity))), min(a.Count, maxCount)
		if a.Count > 0 {
			clean = AddAliases(clean, a)
		}
	}
	return clean
}
