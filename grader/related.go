package grader

import (
	"cmp"
	"slices"
)

const (
	// maxRelated is how many findings of other families one finding points to.
	maxRelated = 8
	// maxPerTrace bounds the work for a trace id that a client reused for a whole run, and which
	// therefore tells nothing about single requests.
	maxPerTrace = 16
)

// Related points to a finding of another family that hit some of the same requests.
type Related struct {
	Family   Family `json:"family"`
	Key      string `json:"key"`
	Title    string `json:"title"`
	Requests int64  `json:"requests"`
}

type familyFinding struct {
	family Family
	*Finding
}

// relate links the findings that share trace ids, and drops the ids. Links that came with the
// input stay if they lead somewhere.
func (m *Measurements) relate() {
	byTrace := map[string][]familyFinding{}
	linked := false
	m.eachFinding(func(f familyFinding) {
		slices.Sort(f.Traces)
		for _, trace := range slices.Compact(f.Traces) {
			// A low finding, such as a missing header, is on every request and explains none.
			if trace != "" && f.Severity != Low {
				byTrace[trace] = append(byTrace[trace], f)
			}
		}
		f.Traces, linked = nil, linked || len(f.Related) > 0
	})
	if linked {
		m.dropDeadLinks()
	}
	shared := map[*Finding]map[Related]int64{}
	for _, hit := range byTrace {
		if len(hit) <= maxPerTrace {
			countPairs(hit, shared)
		}
	}
	for f, others := range shared {
		f.Related = nil
		for other, requests := range others {
			other.Requests = requests
			f.Related = append(f.Related, other)
		}
		slices.SortFunc(f.Related, func(a, b Related) int { return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Key, b.Key)) })
		f.Related = f.Related[:min(len(f.Related), maxRelated)]
	}
}

func countPairs(hit []familyFinding, shared map[*Finding]map[Related]int64) {
	for _, f := range hit {
		for _, other := range hit {
			if other.family == f.family {
				continue
			}
			if shared[f.Finding] == nil {
				shared[f.Finding] = map[Related]int64{}
			}
			shared[f.Finding][Related{Family: other.family, Key: other.Key, Title: other.Title()}]++
		}
	}
}

func (m *Measurements) dropDeadLinks() {
	byKey := map[string]familyFinding{}
	m.eachFinding(func(f familyFinding) { byKey[f.Key] = f })
	m.eachFinding(func(f familyFinding) {
		f.Related = slices.DeleteFunc(f.Related, func(r Related) bool { return r.Family == "" || byKey[r.Key].family != r.Family || r.Requests < 1 })
		f.Related = f.Related[:min(len(f.Related), maxRelated)]
		for i, r := range f.Related {
			f.Related[i].Title = byKey[r.Key].Title()
		}
	})
}

func (m *Measurements) eachFinding(visit func(familyFinding)) {
	for _, info := range familyTable {
		findings := m.Findings(info.Family)
		for i := range findings {
			visit(familyFinding{info.Family, &findings[i]})
		}
	}
}
