package builds

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
)

const (
	// RecentReports is the length of the small history beside each service.
	RecentReports = 20
	// unnamedMemory is how long before its newest result another still counts for the build with no name.
	unnamedMemory = 14 * 24 * time.Hour
)

// OnDefaultBranch returns a service's n newest reports on its default branch, newest first.
func OnDefaultBranch(ctx context.Context, tx *db.Tx, service db.Service, n int) ([]db.Report, error) {
	return tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), db.ReportFilter{ServiceID: service.ID}, n)
}

// Members are the results of a build that are neither withdrawn nor obsolete, oldest first, with the replaced ones marked.
type Members struct {
	build           string
	Entries         []release.Entry
	OnDefaultBranch bool
	// SeenAt is when the build was first seen: on the default branch, if it is there. It is zero with no result.
	SeenAt time.Time
}

// LoadMembers returns the members of a build. Those of the build with no name are the default branch's.
func LoadMembers(ctx context.Context, tx *db.Tx, service db.Service, build string) (Members, error) {
	return membersOf(ctx, tx, service, &grader.Labels{Build: build})
}

// orLoad is LoadMembers, unless m has them. M may be nil.
func (m *Members) orLoad(ctx context.Context, tx *db.Tx, service db.Service, build string) (Members, error) {
	if m != nil && m.build == build && m.OnDefaultBranch {
		return *m, nil
	}
	return LoadMembers(ctx, tx, service, build)
}

// membersOf returns the members of a result's build. A result with no build name shares a build only with those of its branch.
func membersOf(ctx context.Context, tx *db.Tx, service db.Service, of *grader.Labels) (m Members, err error) {
	var rows []db.Entry
	onDefault := func(branch string) bool { return grader.OnDefaultBranch(branch, service.DefaultBranch) }
	m.build = of.BuildName()
	switch {
	case m.build != "":
		rows, err = tx.Entries(ctx, service.ID, m.build)
	case onDefault(of.Branch):
		rows, err = tx.UnnamedEntries(ctx, service.ID, grader.DefaultBranches(service.DefaultBranch))
	default:
		rows, err = tx.UnnamedEntries(ctx, service.ID, []string{of.Branch})
	}
	m.Entries = slices.Grow(m.Entries, len(rows))
	m.OnDefaultBranch = slices.ContainsFunc(rows, func(e db.Entry) bool { return onDefault(e.Branch) })
	for _, e := range rows {
		if onDefault(e.Branch) == m.OnDefaultBranch && e.SeenAt.After(m.SeenAt) {
			m.SeenAt = e.SeenAt
		}
		if e.Build == "" { // imported history must not replace what is newer
			e.CreatedAt = e.SeenAt
		}
		m.Entries = append(m.Entries, e.Entry)
	}
	release.MarkReplaced(m.Entries, service.DefaultBranch)
	return m, err
}

// Counted lists the results that count.
func (m *Members) Counted() []release.Entry {
	return slices.DeleteFunc(slices.Clone(m.Entries), func(e release.Entry) bool {
		return e.ReplacedBy != "" || e.Build == "" && m.SeenAt.Sub(e.CreatedAt) > unnamedMemory
	})
}

// Decided is a build with its decision. Until LoadScorecards, the scorecards of its results hold only the
// verdict, the summary and a report's letters. They never have a report's measurements or an iteration's issues.
type Decided struct {
	release.Build
	Members  Members
	Decision release.Decision
	// Reports are the rows of Readiness.
	Reports []db.Report
}

// Decide loads a build, with what the service's config and its earlier builds ask of it, and decides it.
func Decide(ctx context.Context, tx *db.Tx, service db.Service, build string) (*Decided, error) {
	return decideKnown(ctx, tx, service, build, nil)
}

// decideKnown is Decide for a caller that may have the build's members.
func decideKnown(ctx context.Context, tx *db.Tx, service db.Service, build string, known *Members) (*Decided, error) {
	config, errConfig := tx.Config(ctx, service.Config)
	members, errMembers := known.orLoad(ctx, tx, service, build)
	jobs, errJobs := tx.Jobs(ctx, service.ID)
	counted := members.Counted()
	ids := make([]string, len(counted))
	for i := range counted {
		ids[i] = counted[i].ID
	}
	reports, errReports := tx.ReportsByID(ctx, ids)
	if err := cmp.Or(errConfig, errMembers, errJobs, errReports); err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(j release.Job) bool { return j.OnDefaultBranch != members.OnDefaultBranch })
	d := &Decided{Members: members, Build: release.Build{
		Service: service.Name, Build: build, DefaultBranch: service.DefaultBranch, Config: config.ConfigRef,
		Required: release.Required(&config.Gate), Expected: release.Expectations(&config.Config, jobs, members.SeenAt),
	}}
	d.Reports, d.Readiness = slices.Grow(d.Reports, len(reports)), slices.Grow(d.Readiness, len(reports))
	slices.SortStableFunc(counted, func(a, b release.Entry) int { return cmp.Compare(a.Job, b.Job) })
	for i := range counted {
		if row := reports[counted[i].ID]; row != nil {
			d.addReport(row)
		} else if err := d.addOther(ctx, tx, &counted[i]); err != nil {
			return nil, err
		}
	}
	d.Decision = d.Decide()
	return d, nil
}

func (d *Decided) addReport(row *db.Report) {
	card := grader.Scorecard{Verdict: row.Verdict, Summary: row.Summary.Summary, Families: make([]grader.FamilyGrade, len(row.Marks))}
	for i, m := range row.Marks {
		card.Families[i] = grader.FamilyGrade{Family: m.Family, Letter: m.Letter, Project: m.Project}
	}
	d.Reports, d.Readiness = append(d.Reports, *row), append(d.Readiness, release.Report{Report: report.Report{Header: row.Header, Readiness: card}})
}

// addOther adds a Quality iteration or a rollout result.
func (d *Decided) addOther(ctx context.Context, tx *db.Tx, e *release.Entry) error {
	if e.Scorecard == release.Quality {
		row, errRow := tx.Iteration(ctx, e.ID)
		summary, err := tx.QualitySummary(ctx, e.ID)
		d.Quality = append(d.Quality, quality.Record{Result: quality.Result{Header: row.Header, Scorecard: quality.Scorecard{Outcome: row.Outcome, Summary: summary}}})
		return cmp.Or(errRow, err)
	}
	brief, err := tx.RolloutBrief(ctx, e.ID)
	d.Rollout = append(d.Rollout, rollout.Record{Header: brief.Header, Scorecard: rollout.Summary{Verdict: brief.Verdict, Reason: brief.Reason}})
	return err
}

// LoadScorecards gives the results their whole scorecards, and a rollout result its evidence.
func (d *Decided) LoadScorecards(ctx context.Context, tx *db.Tx) (err error) {
	for i := 0; err == nil && i < len(d.Reports); i++ {
		d.Readiness[i].Readiness, err = tx.Scorecard(ctx, &d.Reports[i])
	}
	for i := 0; err == nil && i < len(d.Quality); i++ {
		d.Quality[i].Result, err = tx.QualityResult(ctx, d.Quality[i].Header)
	}
	for i := 0; err == nil && i < len(d.Rollout); i++ {
		var row db.Rollout
		row, err = tx.Rollout(ctx, d.Rollout[i].ID)
		d.Rollout[i] = row.Record
	}
	return err
}

// Settled decides a build of the default branch as if each job that is running, or that it waits for, had
// sent its last graded report again. A job that has none is waited for only if the config requires it.
func Settled(ctx context.Context, tx *db.Tx, service db.Service, d *Decided) (*Decided, error) {
	settled := &Decided{Build: d.Build, Members: d.Members}
	settled.Readiness = nil
	settled.Expected = slices.DeleteFunc(slices.Clone(d.Expected), func(e release.Expectation) bool { return e.Why != release.WhyRequired })
	var jobs []string
	for i := range d.Reports {
		if d.Reports[i].Status == report.Running {
			jobs = append(jobs, d.Reports[i].Job)
		} else {
			settled.addReport(&d.Reports[i])
		}
	}
	for _, e := range d.Decision.WaitingFor {
		if e.Scorecard == "" || e.Scorecard == release.Readiness {
			jobs = append(jobs, e.Job)
		}
	}
	for _, job := range jobs {
		last, err := tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), db.ReportFilter{ServiceID: service.ID, Job: &job, GradedOnly: true}, 1)
		if err != nil {
			return nil, err
		}
		if len(last) > 0 && !slices.ContainsFunc(settled.Reports, func(r db.Report) bool { return r.ID == last[0].ID }) {
			settled.addReport(&last[0])
		}
	}
	settled.Decision = settled.Decide()
	return settled, nil
}

// Current decides a service's current build. It returns nil if the default branch has none.
func Current(ctx context.Context, tx *db.Tx, service db.Service) (*Decided, error) {
	return currentKnown(ctx, tx, service, nil)
}

func currentKnown(ctx context.Context, tx *db.Tx, service db.Service, known *Members) (*Decided, error) {
	newest, err := tx.NextBuild(ctx, buildsOf(service, true))
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decideKnown(ctx, tx, service, newest.Build, known)
}

// Verdict is that of the decision, or NoBuild for nil.
func (d *Decided) Verdict() grader.Verdict {
	if d == nil {
		return NoBuild
	}
	return d.Decision.Verdict
}

// Summary returns the build in the form of a report: the one that most needs a look, under the build's
// verdict. Where that is not the report's own, the summary is the decision's too. A build with no
// report gives the labels of another result, and no id.
func (d *Decided) Summary() *report.Summary {
	var s report.Summary
	if at := slices.IndexFunc(d.Decision.Results, func(r release.Result) bool { return r.Scorecard == release.Readiness }); at >= 0 {
		s = d.Reports[slices.IndexFunc(d.Reports, func(r db.Report) bool { return r.ID == d.Decision.Results[at].ID })].Summary
	} else if counted := d.Members.Counted(); len(counted) > 0 {
		s.Header = report.Header{Labels: counted[0].Labels, Status: report.Completed, StartedAt: d.Members.SeenAt, CreatedAt: d.Members.SeenAt}
		s.Service = d.Service
	}
	if s.Verdict != d.Decision.Verdict {
		s.Verdict, s.Summary, s.Frozen = d.Decision.Verdict, d.Decision.Summary, false
	}
	return &s
}

// ByOneReport reports whether one report says all there is to say of the decision.
func (d *Decided) ByOneReport() bool {
	return len(d.Decision.Results) == 1 && len(d.Reports) == 1 && d.Reports[0].Verdict == d.Decision.Verdict && !d.Decision.LacksResults()
}

// Marks returns each family's worst mark among the build's reports, for the families that have a letter.
func (d *Decided) Marks() map[grader.Family]grader.Mark {
	worst := map[grader.Family]grader.Mark{}
	for i := range d.Reports {
		for _, m := range d.Reports[i].Marks {
			if other, seen := worst[m.Family]; m.Letter.Graded() && (!seen || !other.Blocking() && m.Blocking() || other.Blocking() == m.Blocking() && m.Letter.Below(other.Letter)) {
				worst[m.Family] = m
			}
		}
	}
	return worst
}

// OtherBranch names a branch that a service has results on, the likeliest to be its real default one first, or "".
func OtherBranch(ctx context.Context, tx *db.Tx, service db.Service) (string, error) {
	for _, usual := range []string{"main", "master", "trunk", "develop"} {
		if _, err := tx.NextBuild(ctx, db.BuildSearch{ServiceID: service.ID, On: []string{usual}}); !errors.Is(err, db.ErrNotFound) {
			return usual, err
		}
	}
	anywhere := db.BuildSearch{ServiceID: service.ID, Named: true}
	newest, err := tx.NextBuild(ctx, anywhere)
	if err != nil && !errors.Is(err, db.ErrNotFound) { // which leaves the build with no name
		return "", err
	}
	last, err := tx.LastEntry(ctx, anywhere, newest.Build)
	if errors.Is(err, db.ErrNotFound) {
		return "", nil
	}
	return last.Branch, err
}

// OfCommit returns the newest build that has a result of a commit, one on the default branch if
// there is any, or ErrNotFound.
func OfCommit(ctx context.Context, tx *db.Tx, service db.Service, commit string) (db.BuildPlace, error) {
	entries, err := tx.EntriesOfCommit(ctx, service.ID, commit)
	if len(entries) == 0 {
		return db.BuildPlace{}, cmp.Or(err, db.ErrNotFound)
	}
	onDefault := slices.DeleteFunc(slices.Clone(entries), func(e db.Entry) bool { return !grader.OnDefaultBranch(e.Branch, service.DefaultBranch) })
	if len(onDefault) > 0 {
		entries = onDefault
	}
	return new(slices.MaxFunc(entries, func(a, b db.Entry) int { return a.Place().Compare(b.Place()) })).Place(), err
}
