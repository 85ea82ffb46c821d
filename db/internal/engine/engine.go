package engine

import (
	"context"
	"fmt"
)

// DB is a database on either engine. They differ in how they keep transactions apart.
type DB interface {
	// View and Update keep the contracts of the same methods in package db.
	View(ctx context.Context, fn func(*Tx) error) error
	Update(ctx context.Context, fn func(*Tx) error) error
	Close() error
}

// Open opens a database and brings it to the latest format.
func (m Migrations) Open(ctx context.Context, location string) (d DB, err error) {
	if IsPostgres(location) {
		d, err = m.openPostgres(ctx, location, requestPatience())
	} else {
		d, err = m.openSQLite(ctx, location)
	}
	if err != nil {
		return nil, withLocation(location, err)
	}
	return d, nil
}

func withLocation(location string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("database %s: %w", Name(location), err)
}
