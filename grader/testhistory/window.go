package testhistory

import (
	"cmp"
	"slices"
	"time"
)

// Run is a report of a job, with its results.
type Run struct {
	ReportID string `json:"report_id"`
	// Build is the name of its build, as people read it.
	Build     string    `json:"build"`
	Branch    string    `json:"branch"`
	CreatedAt time.Time `json:"created_at"`
	// SeenAt is when its build was first seen.
	SeenAt          time.Time `json:"-"`
	OnDefaultBranch bool      `json:"on_default_branch"`
	// Blocked is whether the report is Not ready.
	Blocked bool `json:"-"`
	// Code is the same for runs of the same code, and empty if that is not known. Try is the same for the legs of one pipeline.
	Code, Try string `json:"-"`
	// BaseCode is the Code of the commit that its branch started from, if that is known.
	BaseCode  string  `json:"-"`
	CatalogID string  `json:"-"`
	Results   Results `json:"-"`
}

// A Window holds a job's recent runs, and every test of their catalogs.
type Window struct {
	Job           string
	defaultBranch string
	catalogs      map[string]Catalog
	names         []Name
	// runs are newest first: by their builds, and within a build by their arrival.
	runs []windowRun
	// builds has the runs of each build of the default branch, and repeats those of each code that was tried again.
	builds, repeats [][]*windowRun
}

type windowRun struct {
	*Run
	// places leads from a test of the window to its place in the run's catalog; nil if that is the same.
	places []int32
}

func (r *windowRun) of(test int) (Outcome, byte) {
	if r.places == nil {
		return r.Results.at(test)
	} else if test >= len(r.places) {
		return NotRun, 0
	}
	return r.Results.at(int(r.places[test]))
}

// NewWindow takes a job's runs in any order, and their catalogs by id.
func NewWindow(job, defaultBranch string, runs []Run, catalogs map[string]Catalog) *Window {
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Or(b.SeenAt.Compare(a.SeenAt), b.CreatedAt.Compare(a.CreatedAt)) })
	w := &Window{Job: job, defaultBranch: defaultBranch, catalogs: catalogs, runs: make([]windowRun, len(runs))}
	places, byCode := w.joinCatalogs(runs), map[string][]*windowRun{}
	for i := range runs {
		r := &w.runs[i]
		*r = windowRun{&runs[i], places[runs[i].CatalogID]}
		if last := len(w.builds) - 1; r.OnDefaultBranch && last >= 0 && r.Code != "" && w.builds[last][0].Code == r.Code {
			w.builds[last] = append(w.builds[last], r)
		} else if r.OnDefaultBranch {
			w.builds = append(w.builds, []*windowRun{r})
		}
		byCode[r.Code] = append(byCode[r.Code], r)
	}
	for code, list := range byCode {
		if code != "" && slices.ContainsFunc(list, func(r *windowRun) bool { return r.Try != list[0].Try }) {
			w.repeats = append(w.repeats, list)
		}
	}
	return w
}

// joinCatalogs takes the names of the newest run's catalog as they are, and adds those that only others have.
func (w *Window) joinCatalogs(runs []Run) map[string][]int32 {
	places := map[string][]int32{}
	var tests map[Name]int
	for i, r := range runs {
		catalog := w.catalogs[r.CatalogID]
		if i == 0 {
			w.names, places[r.CatalogID] = slices.Clip(catalog), nil
		}
		if _, joined := places[r.CatalogID]; joined {
			continue
		}
		if tests == nil {
			tests = make(map[Name]int, len(w.names))
			for test, name := range w.names {
				tests[name] = test
			}
		}
		list := slices.Repeat([]int32{-1}, len(w.names)+len(catalog))
		for place, name := range catalog {
			if _, known := tests[name]; !known {
				tests[name], w.names = len(w.names), append(w.names, name)
			}
			list[tests[name]] = int32(place)
		}
		places[r.CatalogID] = list
	}
	return places
}

// Find returns what the window shows of some tests; one that it does not have has no runs.
func (w *Window) Find(names ...Name) map[Name]*Test {
	found := make(map[Name]*Test, len(names))
	for _, name := range names {
		found[name] = &Test{Name: name, Job: w.Job, window: w, index: -1}
	}
	for i, name := range w.names {
		if found[name] != nil {
			found[name] = w.test(i)
		}
	}
	return found
}
