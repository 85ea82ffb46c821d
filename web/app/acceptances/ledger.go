package acceptances

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/testhistory"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/tests"
)

// LedgerEntry is an acceptance as the ledger lists it.
type LedgerEntry struct {
	grader.Acceptance
	// UnmatchedOn is the latest report that the acceptance was in effect for, if it matched nothing there.
	UnmatchedOn string `json:"unmatched_on,omitempty"`
	// Steadiness is set, in place of that, for a quarantine: an acceptance of tests that have a history.
	Steadiness *testhistory.Steadiness `json:"steadiness,omitzero"`
	// Turns is whether the service's forecast turns Not ready because it ends.
	Turns bool `json:"turns_verdict,omitzero"`
	// MayChange is whether the one who asked may reopen it, and MayExtend whether the policy lets them extend it too.
	MayChange, MayExtend bool `json:"-"`
}

// LedgerQuery filters the ledger. Without a state it lists the acceptances in effect.
type LedgerQuery struct {
	Service string `json:"service" validate:"text"`
	State   string `json:"state" validate:"omitempty,oneof=live ended all"`
	EndsBy  string `json:"ends_by" validate:"omitempty,datetime=2006-01-02"`
	Sort    string `json:"sort" validate:"omitempty,oneof=newest ending"`
	After   string `json:"after" validate:"text"`
	// Show is the id of an acceptance to put first if the page lacks it, so that a link lands on its row.
	Show string `json:"-" validate:"max=100,line"`
}

// Ledger lists acceptances: newest first, or the soonest to end.
func (wf *Workflows) Ledger(ctx context.Context, by app.Actor, q LedgerQuery) (app.Page[LedgerEntry], error) {
	services := memo[string, *ledgerService]{}
	var check *matchCheck
	page, err := app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (app.Page[LedgerEntry], error) {
		filter, err := wf.ledgerFilter(ctx, tx, q)
		if err != nil {
			return app.Page[LedgerEntry]{}, err
		}
		rows, err := tx.Acceptances(ctx, filter, app.PageSize+1)
		if err != nil {
			return app.Page[LedgerEntry]{}, err
		}
		page := app.PageOf(rows, app.PageSize, func(a *db.Acceptance) string { return db.AcceptanceCursor(&a.Acceptance).String() })
		if rows, err = including(ctx, tx, page.Items, q.Show); err != nil {
			return app.Page[LedgerEntry]{}, err
		}
		if check, err = newMatchCheck(ctx, tx, rows, wf.Now()); err != nil {
			return app.Page[LedgerEntry]{}, err
		}
		entries, err := wf.ledgerEntries(ctx, tx, by, rows, services, check)
		return app.Page[LedgerEntry]{Items: entries, Next: page.Next}, err
	})
	if err != nil {
		return page, err
	}
	return page, cmp.Or(check.confirm(ctx, wf.Env), wf.markTurning(ctx, page.Items, services))
}

func (wf *Workflows) markTurning(ctx context.Context, entries []LedgerEntry, services memo[string, *ledgerService]) error {
	for _, service := range services {
		forecast, err := wf.Forecast(ctx, &service.outlook)
		if err != nil {
			return err
		}
		for i := 0; forecast != nil && i < len(entries); i++ {
			entries[i].Turns = entries[i].Turns || slices.Contains(forecast.Turning, entries[i].ID)
		}
	}
	return nil
}

func including(ctx context.Context, tx *db.Tx, rows []db.Acceptance, id string) ([]db.Acceptance, error) {
	if id == "" || slices.ContainsFunc(rows, func(a db.Acceptance) bool { return a.ID == id }) {
		return rows, nil
	}
	row, err := tx.Acceptance(ctx, id)
	if errors.Is(err, db.ErrNotFound) {
		return rows, nil
	}
	return append([]db.Acceptance{row}, rows...), err
}

// ledgerEntries queries once for each service and job, however many rows they have.
func (wf *Workflows) ledgerEntries(ctx context.Context, tx *db.Tx, by app.Actor, rows []db.Acceptance, services memo[string, *ledgerService], check *matchCheck) ([]LedgerEntry, error) {
	entries, windows := make([]LedgerEntry, len(rows)), tests.NewWindows(tx)
	for i := range rows {
		row, e := &rows[i], &entries[i]
		service, err := services.get(row.Service, func() (*ledgerService, error) { return wf.loadLedgerService(ctx, tx, row.Service) })
		if err != nil {
			return nil, err
		}
		e.Acceptance, e.MayChange = row.Acceptance, mayChange(by, row) == nil
		e.MayExtend = e.MayChange && app.MayAccept(by, service.policy, row.Kind) == nil
		if wf.Now().Before(row.Ends()) && row.ReopenedAt.IsZero() {
			e.Steadiness, err = windows.Steadiness(ctx, row)
			if err == nil && e.Steadiness == nil {
				err = check.mark(ctx, tx, row, e)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}

// A ledgerService is what the rows of one service share.
type ledgerService struct {
	policy  grader.Policy
	outlook Outlook
}

func (wf *Workflows) loadLedgerService(ctx context.Context, tx *db.Tx, name string) (*ledgerService, error) {
	service, err := tx.Service(ctx, name)
	if err != nil {
		return nil, err
	}
	config, errConfig := tx.Config(ctx, service.Config)
	current, err := builds.Current(ctx, tx, service)
	s := &ledgerService{policy: config.Settings().Policy}
	if current == nil || errConfig != nil {
		return s, cmp.Or(errConfig, err)
	}
	s.outlook, err = wf.Outlook(ctx, tx, service, current)
	return s, err
}

func (wf *Workflows) ledgerFilter(ctx context.Context, tx *db.Tx, q LedgerQuery) (f db.AcceptanceFilter, err error) {
	if problems := fields.Check(q); problems != nil {
		return f, problems
	}
	if f.After, err = app.ParseCursor(q.After); err != nil {
		return f, err
	}
	f.EndsBy, f.SoonestFirst = q.EndsBy, q.Sort == "ending"
	switch cmp.Or(q.State, "live") {
	case "live":
		f.LiveAt = wf.Now()
	case "ended":
		f.EndedAt = wf.Now()
	}
	if q.Service == "" {
		return f, nil
	}
	service, err := app.FindService(ctx, tx, q.Service)
	f.ServiceID = service.ID
	return f, err
}

func mayChange(by app.Actor, a *db.Acceptance) error {
	switch {
	case by.Can(app.MayGovern):
		return nil
	case a.Kind.Wider():
		return app.Errorf(app.ErrForbidden, "Only an admin may reopen or extend one of the wider kinds of acceptance.")
	case a.AuthorID != by.ID:
		return app.Errorf(app.ErrForbidden, "Only its author, %s, or an admin may reopen or extend this acceptance.", a.Author)
	}
	return by.Need(app.MayDecide)
}

// Reopen ends an acceptance now. It changes no stored report.
func (wf *Workflows) Reopen(ctx context.Context, by app.Actor, id string) (grader.Acceptance, error) {
	return wf.changeAcceptance(ctx, by, id, "acceptance.reopen", func(_ *db.Tx, row *db.Acceptance, now time.Time) (string, error) {
		row.ReopenedAt, row.ReopenedBy = now, by.Name
		return row.Title, nil
	})
}

// ExtendInput is an acceptance's new end date.
type ExtendInput struct {
	Until string `json:"until" validate:"required,datetime=2006-01-02"`
}

// Extend moves an acceptance's end date later, as far as the policy would allow a new one today.
func (wf *Workflows) Extend(ctx context.Context, by app.Actor, id string, in ExtendInput) (grader.Acceptance, error) {
	return wf.changeAcceptance(ctx, by, id, "acceptance.extend", func(tx *db.Tx, row *db.Acceptance, now time.Time) (string, error) {
		policy, err := app.PolicyOf(ctx, tx, row.Service)
		if err = cmp.Or(err, app.MayAccept(by, policy, row.Kind), fields.Check(in).Err(), policy.CheckUntil(in.Until, now).Err()); err != nil {
			return "", err
		}
		if in.Until <= row.Until {
			return "", fields.Invalid("until", "must be later than the present end date, "+row.Until)
		}
		detail := row.Title + ", from " + row.Until + " to " + in.Until
		row.Until = in.Until
		return detail, nil
	})
}

func errReopened() error {
	return app.Errorf(app.ErrConflict, "This acceptance has been reopened already.")
}

// changeAcceptance applies a change, which is given the service's clock and returns its line for
// the audit log.
func (wf *Workflows) changeAcceptance(ctx context.Context, by app.Actor, id, action string,
	change func(*db.Tx, *db.Acceptance, time.Time) (string, error),
) (grader.Acceptance, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (grader.Acceptance, error) {
		row, err := tx.Acceptance(ctx, id)
		if err != nil {
			return row.Acceptance, app.Explain(err, app.ErrNotFound, "There is no acceptance with that id.")
		}
		if err := mayChange(by, &row); err != nil {
			return row.Acceptance, err
		}
		if !row.ReopenedAt.IsZero() {
			return row.Acceptance, errReopened()
		}
		now, err := tx.LockService(ctx, row.ServiceID, wf.Now())
		if err != nil {
			return row.Acceptance, err
		}
		detail, err := change(tx, &row, now)
		if err != nil {
			return row.Acceptance, err
		}
		if err := tx.UpdateAcceptance(ctx, &row); err != nil {
			return row.Acceptance, app.Explain(err, app.ErrConflict, "%v", errReopened())
		}
		return row.Acceptance, wf.Audit(ctx, tx, by, action, row.Service, detail)
	})
}
