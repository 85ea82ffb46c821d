package release

import (
	"cmp"
	"slices"
	"time"

	"shipgrade/grader"
)

// Entry is the little of a result that says whether it counts for its build.
type Entry struct {
	Scorecard Scorecard `json:"scorecard"`
	ID        string    `json:"id"`
	grader.Labels
	// Run is the name of a Quality iteration's run, unless that is only named for its branch.
	Run       string         `json:"run,omitempty"`
	RerunOf   string         `json:"rerun_of,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
	Verdict   grader.Verdict `json:"counts_as"`
	Marks     []grader.Mark  `json:"-"`
	// ReplacedBy is the id of the result that took its place; empty if it counts.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

// anyFamily stands for the evidence of a result that has no letters.
const anyFamily grader.Family = ""

// families lists those that have a letter and meet a condition. Trend is no evidence, and never among them.
func (e *Entry) families(keep func(grader.Mark) bool) (list []grader.Family) {
	for _, m := range e.Marks {
		if m.Letter.Graded() && m.Family.Kind() != grader.KindComparison && keep(m) {
			list = append(list, m.Family)
		}
	}
	return list
}

// needs lists what must be graded again to replace the result: the families that failed, or else all that it has.
func (e *Entry) needs() []grader.Family {
	failedAsRecorded := func(m grader.Mark) bool {
		return e.Verdict == grader.NotReady && m.Role == grader.Blocks && m.Recorded.Below(m.Floor)
	}
	for _, keep := range []func(grader.Mark) bool{grader.Mark.Blocking, failedAsRecorded, func(grader.Mark) bool { return true }} {
		if list := e.families(keep); len(list) > 0 {
			return list
		}
	}
	return []grader.Family{anyFamily}
}

// A subject is a family, or one part of it.
type subject struct {
	family grader.Family
	part   string
}

// subjects lists what the result needs, and of a result that did not pass, the parts of that which had a failure.
func (e *Entry) subjects() (list []subject) {
	needs := e.needs()
	for _, f := range needs {
		list = append(list, subject{family: f})
	}
	for _, m := range e.Marks {
		if e.Verdict == grader.NotReady && slices.Contains(needs, m.Family) {
			for _, part := range m.FailedParts {
				list = append(list, subject{m.Family, part})
			}
		}
	}
	return list
}

func (e *Entry) measures(s subject) bool {
	if s.part == "" || e.Verdict == grader.StillGrading {
		return e.grades(s.family)
	}
	return slices.ContainsFunc(e.Marks, func(m grader.Mark) bool { return m.Family == s.family && slices.Contains(m.Parts, s.part) })
}

// grades is true of a running report for now: its build is not Ready until it is known what it graded.
func (e *Entry) grades(family grader.Family) bool {
	return family == anyFamily || e.Verdict == grader.StillGrading ||
		slices.ContainsFunc(e.Marks, func(m grader.Mark) bool { return m.Family == family && m.Checked() })
}

func (e *Entry) isNeutral() bool { return isNeutral(e.Verdict, len(e.Marks) > 0) }

func (e *Entry) holdsBack() bool { return e.Verdict != grader.Ready && !e.isNeutral() }

// BlockingFamilies lists those that have a letter and could have blocked the result.
func (e *Entry) BlockingFamilies() []grader.Family {
	return e.families(func(m grader.Mark) bool { return m.Role == grader.Blocks })
}

func (e *Entry) pipeline() string { return e.PipelineKey(e.ID) }

// SamePipeline reports whether one CI run sent both results.
func (e *Entry) SamePipeline(other *Entry) bool { return e.pipeline() == other.pipeline() }

// A jobResults holds the results of one job of one build, oldest first.
type jobResults struct {
	entries       []*Entry
	defaultBranch string
	// takesPlaceOf leads from a rerun to the first result of its chain.
	takesPlaceOf map[*Entry]*Entry
}

func byJob(entries []Entry) [][]*Entry {
	type job struct {
		scorecard Scorecard
		name, run string
	}
	return groupBy(pointers(entries), func(e *Entry) job { return job{e.Scorecard, e.Job, e.Run} })
}

func pointers(entries []Entry) []*Entry {
	list := make([]*Entry, len(entries))
	for i := range entries {
		list[i] = &entries[i]
	}
	return list
}

// groupBy keeps the order of the entries, within each group and among the groups' first ones.
func groupBy[K comparable](entries []*Entry, key func(*Entry) K) (groups [][]*Entry) {
	at := map[K]int{}
	for _, e := range entries {
		k := key(e)
		if _, seen := at[k]; !seen {
			at[k], groups = len(groups), append(groups, nil)
		}
		groups[at[k]] = append(groups[at[k]], e)
	}
	return groups
}

// MarkReplaced sets ReplacedBy on those of a build's results, given oldest first, that no longer count.
//
// A result is replaced only by a later one of its job that grades what it needs, and one of the
// default branch only from the default branch. The legs of a pipeline do not replace each other,
// and nothing tells which is which, so another pipeline must send as many. A rerun that names a
// leg, or a retry of a leg that the CI system names, replaces just that.
func MarkReplaced(entries []Entry, defaultBranch string) {
	for _, list := range byJob(entries) {
		j := jobResults{entries: list, defaultBranch: defaultBranch, takesPlaceOf: map[*Entry]*Entry{}}
		j.replaceByReruns()
		for _, leg := range groupBy(counting(list), func(e *Entry) [2]string { return [2]string{e.pipeline(), e.Leg} }) {
			if leg[0].Leg != "" {
				j.replaceByRuns(leg, func(e *Entry) string { return e.JobURL })
			}
		}
		j.replaceByRuns(counting(list), (*Entry).pipeline)
	}
}

func counting(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.ReplacedBy != "" })
}

func (j *jobResults) firstTry(e *Entry) *Entry { return cmp.Or(j.takesPlaceOf[e], e) }

func (j *jobResults) mayReplace(later, e *Entry) bool {
	// What is running, or ended with no letters, may be what blocks. Only its own next try shows otherwise.
	ownTry := e.Verdict != grader.StillGrading && (later.RerunOf == e.ID || later.SamePipeline(e))
	if len(e.Marks) == 0 && later.isNeutral() && !ownTry {
		return false
	}
	return later.CreatedAt.After(e.CreatedAt) && (grader.OnDefaultBranch(later.Branch, j.defaultBranch) || !grader.OnDefaultBranch(e.Branch, j.defaultBranch))
}

// replaceByReruns lets a rerun replace the results of its chain, also past one that ended with no letters.
func (j *jobResults) replaceByReruns() {
	byID, chains := map[string]*Entry{}, map[*Entry][]*Entry{}
	for _, rerun := range j.entries {
		byID[rerun.ID] = rerun
		repeated := byID[rerun.RerunOf]
		if repeated == nil {
			chains[rerun] = []*Entry{rerun}
			continue
		}
		first := j.firstTry(repeated)
		for _, e := range chains[first] {
			if j.mayReplace(rerun, e) && !slices.ContainsFunc(e.subjects(), func(s subject) bool { return !rerun.measures(s) }) {
				e.ReplacedBy = rerun.ID
			}
		}
		j.takesPlaceOf[rerun], chains[first] = first, append(counting(chains[first]), rerun)
	}
}

// replaceByRuns replaces each result for which a later run sent, of every family that it needs, as many
// results as its own run has. A rerun belongs to the run of the result that it repeats.
func (j *jobResults) replaceByRuns(entries []*Entry, runOf func(*Entry) string) {
	runs := groupBy(entries, runOf)
	last := func(run []*Entry) time.Time { return run[len(run)-1].CreatedAt }
	slices.SortFunc(runs, func(a, b []*Entry) int { return last(a).Compare(last(b)) })
	homeOf := func(e *Entry) string { return runOf(j.firstTry(e)) }
	for _, home := range groupBy(entries, homeOf) {
		legs := map[subject]int{}
		for _, e := range home {
			needs, most := e.subjects(), 0
			for _, s := range needs {
				if legs[s] == 0 {
					legs[s] = j.legsMeasuring(home, s)
				}
				most = max(most, legs[s])
			}
			from, _ := slices.BinarySearchFunc(runs, e.CreatedAt, func(run []*Entry, t time.Time) int { return last(run).Compare(t) })
			for i := from; i < len(runs) && e.ReplacedBy == ""; i++ {
				if len(runs[i]) < most || runOf(runs[i][0]) == runOf(e) {
					continue
				}
				others := slices.DeleteFunc(slices.Clone(runs[i]), func(later *Entry) bool { return !j.mayReplace(later, e) || homeOf(later) == homeOf(e) })
				if !slices.ContainsFunc(needs, func(s subject) bool { return j.legsMeasuring(others, s) < legs[s] }) {
					e.ReplacedBy = others[len(others)-1].ID
				}
			}
		}
	}
}

// legsMeasuring counts the results that measure a subject, with the tries of one leg as one.
func (j *jobResults) legsMeasuring(entries []*Entry, s subject) int {
	legs := map[*Entry]bool{}
	for _, e := range entries {
		if e.measures(s) {
			legs[j.firstTry(e)] = true
		}
	}
	return len(legs)
}

// Obsolete lists those of a build's marked results that MarkReplaced need not be given again, so that
// a build whose name is used over and over costs no more than any other. They are a job's pipelines
// in which every result is replaced, and to which no result that stays is linked.
func Obsolete(entries []Entry) (obsolete []*Entry) {
	for _, job := range byJob(entries) {
		if slices.ContainsFunc(job, func(e *Entry) bool { return e.Verdict == grader.StillGrading }) {
			continue
		}
		byID, pipelines := map[string]*Entry{}, map[string][]*Entry{}
		for _, e := range job {
			byID[e.ID], pipelines[e.pipeline()] = e, append(pipelines[e.pipeline()], e)
		}
		for kept := counting(job); len(kept) > 0; kept = kept[1:] {
			if kept[0] == nil {
				continue
			}
			for _, leg := range pipelines[kept[0].pipeline()] {
				kept = append(kept, byID[leg.ReplacedBy], byID[leg.RerunOf])
			}
			delete(pipelines, kept[0].pipeline())
		}
		obsolete = append(obsolete, slices.DeleteFunc(job, func(e *Entry) bool { return pipelines[e.pipeline()] == nil })...)
	}
	return obsolete
}
