package db

import (
	"context"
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
}

const selectServices = `SELECT s.id, s.name, s.config_name, s.default_branch, s.archived, s.public_badge FROM services s`

func serviceColumns(s *Service) columns {
	return columns{&s.ID, &s.Name, &s.Config, &s.DefaultBranch, &s.Archived, &s.PublicBadge}
}

// Service finds a service by its name, or by one it had before.
func (tx *Tx) Service(ctx context.Context, name string) (Service, error) {
	return one(ctx, tx, serviceColumns, selectServices+` JOIN service_names n ON n.service_id = s.id WHERE n.name = $1`, name)
}

// Services lists every service by name.
func (tx *Tx) Services(ctx context.Context) ([]Service, error) {
	return all(ctx, tx, serviceColumns, selectServices+` ORDER BY s.name`)
}

// SilentServices lists by name the services with a running report last heard from before a moment.
func (tx *Tx) SilentServices(ctx context.Context, before time.Time) ([]Service, error) {
	return all(ctx, tx, serviceColumns, selectServices+` WHERE s.id IN (SELECT service_id FROM reports WHERE verdict = $1 AND heard_at < $2)
		ORDER BY s.name`, grader.StillGrading, at(before))
}

// SaveService creates or updates a service. A name it had before stays as an alias. It returns
// ErrConflict if the name is, or was, another service's.
func (tx *Tx) SaveService(ctx context.Context, s Service) error {
	if other, err := tx.Service(ctx, s.Name); err == nil && other.ID != s.ID {
		return ErrConflict
	}
	err := tx.exec(ctx, `INSERT INTO services (id, name, config_name, default_branch, archived, public_badge, touched_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0)
		ON CONFLICT (id) DO UPDATE SET name = $2, config_name = $3, default_branch = $4, archived = $5, public_badge = $6`,
		s.ID, s.Name, s.Config, s.DefaultBranch, s.Archived, s.PublicBadge)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO service_names (name, service_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, s.Name, s.ID)
}

// LockService orders the transactions that grade one service's reports. It returns now, or if
// need be a little later, so that no two of them share a moment.
func (tx *Tx) LockService(ctx context.Context, id string, now time.Time) (time.Time, error) {
	return one(ctx, tx, func(t *time.Time) columns { return columns{millis{t}} },
		`UPDATE services SET touched_at = CASE WHEN touched_at < $2 THEN $2 ELSE touched_at + 1 END
		WHERE id = $1 RETURNING touched_at`, id, at(now))
}
