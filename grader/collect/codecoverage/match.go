package codecoverage

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// A repository is the paths that a report's may stand for.
type repository struct {
	// complete is false where only the changed files are known.
	complete bool
	has      map[string]bool
	// ending holds the paths that end in each run of segments.
	ending  map[string][]string
	workDir string
}

func newRepository(paths []string, complete bool, workDir string) *repository {
	r := &repository{complete: complete, has: map[string]bool{}, ending: map[string][]string{}, workDir: workDir}
	for _, name := range paths {
		if !r.has[name] {
			r.has[name] = true
			for _, end := range splits(name) {
				r.ending[end] = append(r.ending[end], name)
			}
		}
	}
	return r
}

// splits gives each folder that a path starts with, as "" or with its slash, and the rest.
func splits(name string) iter.Seq2[string, string] {
	return func(yield func(start, end string) bool) {
		for end, more := name, true; more && yield(name[:len(name)-len(end)], end); {
			_, end, more = strings.Cut(end, "/")
		}
	}
}

// A mapping puts one start of a path in the place of another. One file's end proves little, since
// many files share a name, so a mapping is judged by all the files of a report.
type mapping struct {
	from, to string
	// votes counts the files that it leads to the repository's, and deep is whether one shares more than its name.
	votes int
	deep  bool
	// nearness breaks ties: how well to agrees with where the report lies and what it calls itself.
	nearness int
}

func (m *mapping) compare(other *mapping) int {
	return cmp.Or(cmp.Compare(m.votes, other.votes), cmp.Compare(m.nearness, other.nearness))
}

// overlaps reports whether some path could start as both mappings expect.
func (m *mapping) overlaps(other *mapping) bool {
	return strings.HasPrefix(m.from, other.from) || strings.HasPrefix(other.from, m.from)
}

// A matcher matches the files of one report.
type matcher struct {
	*repository
	report *evidence.CoverageReport
	// folder is where the report lies in the repository.
	folder string
	// under counts the files whose path may start with a folder.
	under    map[string]int
	mappings map[string][]*mapping
}

// A match is the repository's path for a reported one.
type match struct {
	path string
	by   *mapping
}

// match returns the repository's path for each reported one that has exactly one, and the reported
// paths that have several.
func (r *repository) match(report *evidence.CoverageReport, folder string) (paths map[string]string, tied []string) {
	m := &matcher{repository: r, report: report, folder: folder, under: map[string]int{}, mappings: map[string][]*mapping{}}
	m.vote()
	matches, best := map[string]match{}, map[string]*mapping{}
	for written := range report.Lines.Files {
		switch found := m.bestMatches(written); len(found) {
		case 0:
		case 1:
			matches[written] = found[0]
			if other := best[found[0].path]; other == nil || found[0].by.compare(other) > 0 {
				best[found[0].path] = found[0].by
			}
		default:
			tied = append(tied, written)
		}
	}
	paths = map[string]string{}
	for written, found := range matches {
		// Of /app/a.js and /app/lib/a.js only one is a.js, but /runner1/a.js and /runner2/a.js both are.
		if winner := best[found.path]; found.by.compare(winner) == 0 || !found.by.overlaps(winner) {
			paths[written] = found.path
		}
	}
	slices.Sort(tied)
	return paths, tied
}

// spellings returns a reported path joined to each root.
func (m *matcher) spellings(written string) (list []string) {
	if len(m.report.Roots) == 0 || path.IsAbs(written) || strings.Index(written, ":/") == 1 {
		return []string{path.Clean(written)}
	}
	for _, root := range m.report.Roots {
		list = append(list, path.Join(root, written))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// maxNamesakes bounds the work for a file of which only a common name is left to go by.
const maxNamesakes = 200

// vote finds the mappings that the longest shared end of each path suggests, and keeps the credible ones.
func (m *matcher) vote() {
	all := map[[2]string]*mapping{}
	for written := range m.report.Lines.Files {
		for _, spelling := range m.spellings(written) {
			voted := false
			for from, end := range splits(spelling) {
				m.under[from]++
				namesakes := m.ending[end]
				for i := 0; !voted && i < len(namesakes); i++ {
					to := strings.TrimSuffix(namesakes[i], end)
					if len(namesakes) > maxNamesakes && m.nearness(to) == 0 {
						continue
					}
					key := [2]string{from, to}
					if all[key] == nil {
						all[key] = &mapping{from: from, to: to}
					}
					all[key].votes++
					all[key].deep = all[key].deep || strings.Contains(end, "/")
				}
				voted = voted || len(namesakes) > 0
			}
		}
	}
	m.keep(slices.DeleteFunc(slices.Collect(maps.Values(all)), func(c *mapping) bool { return !m.isCredible(c) }))
}

// keep indexes mappings. Where few files are known, it drops those that a better one contradicts.
func (m *matcher) keep(credible []*mapping) {
	for _, c := range credible {
		c.nearness = m.nearness(c.to)
	}
	slices.SortFunc(credible, func(a, b *mapping) int {
		return cmp.Or(b.compare(a), cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from))
	})
	for _, c := range credible {
		best := credible[0]
		otherModule := c.from == best.from && best.to != ""
		if m.complete || c.compare(best) == 0 || otherModule || !c.overlaps(best) {
			m.mappings[c.from] = append(m.mappings[c.from], c)
		}
	}
}

func (m *matcher) isCredible(c *mapping) bool {
	files, roots := len(m.report.Lines.Files), max(len(m.report.Roots), 1)
	ofMost, supported := 2*m.under[c.from] > files, c.deep || c.votes > 1
	switch {
	case c.from == "" && (c.to == "" || m.complete):
		return true
	case m.complete:
		return 2*roots*c.votes > m.under[c.from] && (supported || ofMost)
	}
	// The files that would speak against a mapping are unknown, so it must be about most of the report, or fit whole paths.
	return ofMost && (supported || c.to == "") || c.to == "" && c.deep && c.votes > 1
}

func (m *matcher) nearness(to string) (score int) {
	if module := m.report.Module; module != "" && strings.Contains("/"+to, "/"+module+"/") {
		score += 1000
	}
	for start := range splits(to) {
		if start != "" && strings.HasPrefix(m.folder, start) {
			score += 2
		}
	}
	if to == m.workDir {
		score++
	}
	return score
}

// bestMatches returns the files that the best mappings lead a reported path to.
func (m *matcher) bestMatches(written string) (best []match) {
	for _, spelling := range m.spellings(written) {
		for from, end := range splits(spelling) {
			for _, by := range m.mappings[from] {
				switch found := (match{by.to + end, by}); {
				case !m.has[found.path]:
				case len(best) == 0 || by.compare(best[0].by) > 0:
					best = []match{found}
				case by.compare(best[0].by) == 0 && found.path != best[0].path:
					best = append(best, found)
				}
			}
		}
	}
	return best
}
