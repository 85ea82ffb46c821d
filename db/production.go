package db

import (
	"context"
	"time"

	"shipgrade/grader/reference"
)

// SaveProduction stores each log's counts for each day. They replace the same log's earlier ones,
// unless those came from more of it.
func (tx *Tx) SaveProduction(ctx context.Context, serviceID string, p *reference.Production) error {
	for i := range p.Days {
		d := &p.Days[i]
		if err := tx.exec(ctx, `INSERT INTO production (service_id, day, log, lines, not_http, calls) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (service_id, day, log) DO UPDATE SET lines = $4, not_http = $5, calls = $6 WHERE production.lines <= $4`,
			serviceID, d.Day, d.Log, d.Requests()+d.NotHTTP, d.NotHTTP, asJSON(&d.Calls)); err != nil {
			return err
		}
	}
	return nil
}

// Production returns a service's counts for the days from one moment's to another's, both included.
func (tx *Tx) Production(ctx context.Context, serviceID string, from, to time.Time) (reference.Production, error) {
	days, err := all(ctx, tx, func(d *reference.ProductionDay) columns { return columns{&d.Day, &d.Log, &d.NotHTTP, asJSON(&d.Calls)} },
		`SELECT day, log, not_http, calls FROM production WHERE service_id = $1 AND day >= $2 AND day <= $3 ORDER BY day, log`,
		serviceID, day(from), day(to))
	return reference.Production{Days: days}, err
}

// LastProductionDay returns the latest day for which a service has counts, or "".
func (tx *Tx) LastProductionDay(ctx context.Context, serviceID string) (string, error) {
	return one(ctx, tx, value[string], `SELECT coalesce(max(day), '') FROM production WHERE service_id = $1`, serviceID)
}
