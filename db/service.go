package db

import (
	"context"
	"slices"
	"strings"
	"time"

	"shipgrade/grader"
)

// Service is something that a team builds and ships.
type Service struct {
	ID            string `json:"-"`
	Name          string `json:"name"`
	Config        string `json:"config"`
	DefaultBranch string `json:"default_branch"`
	Archived      bool   `json:"archived"`
	PublicBadge   bool   `json:"public_badge"`
	Team          string `json:"team"`
	// BranchChosen is set once a person has chosen the default branch.
	BranchChosen bool `json:"-"`
	// Verdict is that of the newest build on the default branch, and FinalVerdict the last that was not
	// pending. Only SetVerdicts stores them. Verdict is empty until it has been worked out.
	Verdict, FinalVerdict grader.Verdict `json:"-"`
}

func serviceColumns(s *Service) columns {
	return columns{
		"id": &s.ID, "name": &s.Name, "config_name": &s.Config, "default_branch": &s.DefaultBranch, "archived": &s.Archived, "public_badge": &s.PublicBadge,
		"team": &s.Team, "branch_chosen": &s.BranchChosen, "verdict": &s.Verdict, "final_verdict": &s.FinalVerdict,
	}
}

// Service finds a service by its name, or by one it had before, in any case. Of services that
// were stored under names that differ only in case, each has its own spelling. A name that is out of
// scope is ErrOtherService, whether or not a service has it.
func (tx *Tx) Service(ctx context.Context, name string) (Service, error) {
	s, err := one(ctx, tx.unlimited(), serviceColumns, `services s JOIN service_names n ON n.service_id = s.id
		WHERE lower(n.name) = lower($1) ORDER BY n.name <> $1, s.id`, name)
	if ignoreNotFound(err) == nil && !tx.scope.admits(name, s.ID) {
		return Service{}, ErrOtherService
	}
	return s, err
}

// Team returns the spelling that a team's name is stored in; for a new team, the name itself.
func (tx *Tx) Team(ctx context.Context, name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return "", nil
	}
	teams, err := values[string](ctx, tx, `SELECT name FROM teams ORDER BY name <> $1, name`, name)
	if i := slices.IndexFunc(teams, func(team string) bool { return strings.EqualFold(team, name) }); i >= 0 {
		return teams[i], nil
	}
	return name, err
}

// AddTeam is Team for a name that is about to be stored.
func (tx *Tx) AddTeam(ctx context.Context, name string) (string, error) {
	team, err := tx.Team(ctx, name)
	if team == "" || err != nil {
		return team, err
	}
	return team, tx.exec(ctx, `INSERT INTO teams (name) VALUES ($1) ON CONFLICT DO NOTHING`, team)
}

// Services lists every service by name.
func (tx *Tx) Services(ctx context.Context) ([]Service, error) {
	return all(ctx, tx, serviceColumns, `services s ORDER BY s.name`)
}

// ServiceNames lists the name of each of Services.
func (tx *Tx) ServiceNames(ctx context.Context) ([]string, error) {
	return all(ctx, tx, func(name *string) columns { return columns{"name": name} }, `services s ORDER BY s.name`)
}

// SetVerdicts stores a service's Verdict and FinalVerdict.
func (tx *Tx) SetVerdicts(ctx context.Context, s *Service) error {
	return tx.update(ctx, "services", s.ID, columns{"verdict": s.Verdict, "final_verdict": s.FinalVerdict})
}

// SaveService creates or updates a service. A name it had before stays as an alias. It returns
// ErrConflict if the name is, or was, another service's.
func (tx *Tx) SaveService(ctx context.Context, s Service) error {
	if other, err := tx.Service(ctx, s.Name); ignoreNotFound(err) != nil {
		return err
	} else if err == nil && other.ID != s.ID {
		return ErrConflict
	}
	if tx.scope != nil {
		tx.scope.ids = append(tx.scope.ids, s.ID)
	}
	row := serviceColumns(&s).with(columns{"touched_at": 0})
	if err := tx.upsert(ctx, "services", row, "id", "name", "config_name", "default_branch", "branch_chosen", "archived", "public_badge", "team"); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO service_names (name, service_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, s.Name, s.ID)
}

// LockService orders the transactions that grade one service's reports. It returns now, or if
// need be a little later, so that no two of them share a moment.
func (tx *Tx) LockService(ctx context.Context, id string, now time.Time) (time.Time, error) {
	return timeValue(ctx, tx, `UPDATE services SET touched_at = CASE WHEN touched_at < $2 THEN $2 ELSE touched_at + 1 END
		WHERE id = $1 RETURNING touched_at`, id, at(now))
}

// HoldService is LockService for a transaction that adds nothing, and so needs no moment of its own.
func (tx *Tx) HoldService(ctx context.Context, id string) error {
	return tx.exec(ctx, `UPDATE services SET touched_at = touched_at WHERE id = $1`, id)
}

// LastLocked returns what LockService last gave for a service: nothing that it holds is later.
func (tx *Tx) LastLocked(ctx context.Context, serviceID string) (time.Time, error) {
	return timeValue(ctx, tx, `SELECT touched_at FROM services WHERE id = $1`, serviceID)
}
