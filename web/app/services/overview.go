package services

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/releases"
	"shipgrade/web/app/reports"
)

// Overview is a service with the decision on its current build, as Home shows it.
type Overview struct {
	db.Service
	// Recent holds the newest reports on the default branch, newest first.
	Recent []report.Summary `json:"-"`
	// Release is the current build, and Latest the same in the form of a report. Both are nil if there is none.
	Release  *releases.Brief  `json:"release"`
	Latest   *report.Summary  `json:"latest"`
	Forecast *whatif.Forecast `json:"forecast"`
	// Marks are the current build's worst, and ByOneReport is whether Latest says all there is to say of it.
	Marks       map[grader.Family]grader.Mark `json:"-"`
	ByOneReport bool                          `json:"-"`
	// OtherBranch is, if the default branch has no build, a branch that has one.
	OtherBranch string `json:"-"`

	outlook acceptances.Outlook
}

// Query filters the list of services. With no Limit, the one page has them all.
type Query struct {
	// Search holds words that must each occur in the name or the team.
	Search  string         `json:"q" validate:"max=200,text"`
	Team    string         `json:"team" validate:"max=100,text"`
	Verdict grader.Verdict `json:"verdict" validate:"omitempty,oneof=not_ready not_graded still_grading ready none"`
	After   string         `json:"after" validate:"max=200,text"`
	Limit   int            `json:"limit" validate:"gte=0,lte=200"`
}

func (q *Query) picks(s db.Service) bool {
	text := strings.ToLower(s.Name + " " + s.Team)
	return (q.Team == "" || strings.EqualFold(strings.TrimSpace(q.Team), s.Team)) &&
		!slices.ContainsFunc(strings.Fields(strings.ToLower(q.Search)), func(word string) bool { return !strings.Contains(text, word) })
}

// Home is a page of services, those that most need a look first and archived ones last.
type Home struct {
	app.Page[Overview]
	// Counts has, by verdict, the services that the search and the team pick, archived ones aside.
	Counts map[grader.Verdict]int
	// Teams lists those of every service.
	Teams []string
}

// placeOnHome is a key that sorts services, and the cursor of their list.
func placeOnHome(s *db.Service) string {
	order := []grader.Verdict{grader.NotReady, grader.NotGraded, grader.StillGrading, grader.Ready, builds.NoBuild}
	if s.Archived {
		return strconv.Itoa(len(order)) + s.Name
	}
	return strconv.Itoa(slices.Index(order, s.Verdict)) + s.Name
}

// Overviews returns a page of services. An archived one has only its Service. It sorts and filters
// by the stored verdicts, so that only the builds on the page are loaded.
func (wf *Workflows) Overviews(ctx context.Context, by app.Actor, q Query) (Home, error) {
	home, err := app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (home Home, err error) {
		services, err := tx.Services(ctx)
		if err = cmp.Or(err, fields.Check(q).Err(), fillVerdicts(ctx, tx, services)); err != nil {
			return home, err
		}
		slices.SortFunc(services, func(a, b db.Service) int { return cmp.Compare(placeOnHome(&a), placeOnHome(&b)) })
		home.Counts = map[grader.Verdict]int{}
		teams, picked := map[string]bool{}, []Overview{}
		for _, s := range services {
			teams[s.Team] = true
			if !q.picks(s) {
				continue
			} else if !s.Archived {
				home.Counts[s.Verdict]++
			}
			if (q.Verdict == "" || q.Verdict == s.Verdict && !s.Archived) && placeOnHome(&s) > q.After {
				picked = append(picked, Overview{Service: s})
			}
		}
		delete(teams, "")
		home.Teams = slices.Sorted(maps.Keys(teams))
		home.Page = app.PageOf(picked, cmp.Or(q.Limit, len(picked)), func(o *Overview) string { return placeOnHome(&o.Service) })
		for i := 0; err == nil && i < len(home.Items); i++ {
			if o := &home.Items[i]; !o.Archived {
				*o, err = wf.overview(ctx, tx, o.Service)
			}
		}
		return home, err
	})
	for i := 0; err == nil && i < len(home.Items); i++ {
		err = wf.addForecast(ctx, &home.Items[i])
	}
	return home, err
}

// fillVerdicts works out the verdicts that are not stored yet, as between an upgrade and the first sweep.
func fillVerdicts(ctx context.Context, tx *db.Tx, services []db.Service) error {
	for i := range services {
		if s := &services[i]; s.Verdict == "" {
			current, err := builds.Current(ctx, tx, *s)
			if err != nil {
				return err
			}
			s.Verdict = current.Verdict()
		}
	}
	return nil
}

// Overview returns one service, by its name or by one it had before.
func (wf *Workflows) Overview(ctx context.Context, by app.Actor, name string) (Overview, error) {
	o, err := app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (Overview, error) {
		return wf.overview(ctx, tx, service)
	})
	if err == nil {
		err = wf.addForecast(ctx, &o)
	}
	return o, err
}

// addForecast completes an overview, once the transaction that read it has ended.
func (wf *Workflows) addForecast(ctx context.Context, o *Overview) (err error) {
	o.Forecast, err = wf.Acceptances.Forecast(ctx, &o.outlook)
	return err
}

func (wf *Workflows) overview(ctx context.Context, tx *db.Tx, service db.Service) (Overview, error) {
	rows, err := builds.OnDefaultBranch(ctx, tx, service, builds.RecentReports)
	if err != nil {
		return Overview{}, err
	}
	s := Overview{Service: service, Recent: reports.SummariesOf(rows)}
	current, err := builds.Current(ctx, tx, service)
	if err != nil {
		return s, err
	} else if current == nil {
		s.OtherBranch, err = builds.OtherBranch(ctx, tx, service)
		return s, err
	}
	s.Marks, s.ByOneReport = current.Marks(), current.ByOneReport()
	s.Release, s.Latest = new(releases.BriefOf(current)), current.Summary()
	s.outlook, err = wf.Acceptances.Outlook(ctx, tx, service, current)
	return s, err
}

// Badge is all that a stranger may learn of a service whose badge is public.
type Badge struct {
	Service  string
	Archived bool
	// Verdict is the one that Home shows; empty if it shows none.
	Verdict grader.Verdict
}

// Badge returns a public badge. A private service and an unknown one get the same ErrNotFound.
func (wf *Workflows) Badge(ctx context.Context, name string) (Badge, error) {
	return app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (Badge, error) {
		service, err := tx.Service(ctx, name)
		if errors.Is(err, app.ErrNotFound) || err == nil && !service.PublicBadge {
			return Badge{}, app.Errorf(app.ErrNotFound, "There is no public badge at this address.")
		}
		b := Badge{Service: service.Name, Archived: service.Archived}
		if err != nil || service.Archived {
			return b, err
		}
		current, err := builds.Current(ctx, tx, service)
		if current != nil {
			b.Verdict = current.Verdict()
		}
		return b, err
	})
}
