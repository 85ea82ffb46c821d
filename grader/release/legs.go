package release

import (
	"cmp"
	"slices"
)

// Leg is one of the results that were sent under one job name for one commit.
type Leg struct {
	ID, JobURL, RerunOf string
}

// run names the CI run that sent the leg. A leg with no link is a run of its own.
func (l Leg) run() string { return cmp.Or(l.JobURL, l.ID) }

// Standing returns the ids of the legs, given newest first, that count for a release.
//
// The legs of a matrix share a job name and a link, and nothing else tells them apart, so all
// those of the latest run count. An earlier run is replaced only by one that sent as many: a run
// that sent fewer may have repeated a green leg and left a red one out. A leg that another names
// as its rerun is always replaced, and the rerun counts for as long as that leg's run does.
func Standing(legs []Leg) (ids []string) {
	repeatedIn, size := map[string]string{}, map[string]int{}
	for _, leg := range legs {
		if repeatedIn[leg.ID] != leg.run() {
			size[leg.run()]++
		}
		repeatedIn[leg.RerunOf] = leg.run()
	}
	counts, largest := map[string]bool{}, 0
	for _, leg := range legs {
		if size[leg.run()] > largest {
			counts[leg.run()], largest = true, size[leg.run()]
		}
	}
	stands := map[string]bool{}
	for _, leg := range slices.Backward(legs) {
		stands[leg.ID] = counts[leg.run()] || stands[leg.RerunOf]
	}
	for _, leg := range legs {
		if stands[leg.ID] && repeatedIn[leg.ID] == "" {
			ids = append(ids, leg.ID)
		}
	}
	return ids
}

// sharesJob reports whether a result that does not pass stands beside another of its job.
func (d *Decision) sharesJob() bool {
	type job struct {
		scorecard Scorecard
		name      string
	}
	failing := map[job]bool{}
	for i := range d.Results { // the worst come first
		r := &d.Results[i]
		if failing[job{r.Scorecard, r.Job}] {
			return true
		}
		failing[job{r.Scorecard, r.Job}] = r.holdsBack()
	}
	return false
}
