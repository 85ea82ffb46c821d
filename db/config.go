package db

import (
	"context"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/config"
)

// DefaultConfig is the config that a server starts with and a new service uses.
const DefaultConfig = "default"

// Config is one saved version of a test config.
type Config struct {
	grader.ConfigRef
	Author    string    `json:"author"`
	Note      string    `json:"note,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	config.Config
}

const fromCurrentConfigs = `config_versions v JOIN configs c ON c.name = v.name AND c.version = v.version`

func configColumns(c *Config) columns {
	return columns{"name": &c.Name, "version": &c.Version, "author": &c.Author, "note": &c.Note, "created_at": millis{&c.CreatedAt}, "body": asJSON(&c.Config)}
}

// Config returns the current version of a config.
func (tx *Tx) Config(ctx context.Context, name string) (Config, error) {
	return one(ctx, tx, configColumns, fromCurrentConfigs+` WHERE c.name = $1`, name)
}

// ConfigVersion returns one version of a config, in scope or not: a result keeps the one that it began with.
func (tx *Tx) ConfigVersion(ctx context.Context, ref grader.ConfigRef) (Config, error) {
	return one(ctx, tx, configColumns, `config_versions v WHERE v.name = $1 AND v.version = $2`, ref.Name, ref.Version)
}

// Configs lists the current version of every config by name.
func (tx *Tx) Configs(ctx context.Context) ([]Config, error) {
	return all(ctx, tx, configColumns, fromCurrentConfigs+` ORDER BY v.name`)
}

// ConfigVersions lists up to n versions of a config, from the given one backwards.
func (tx *Tx) ConfigVersions(ctx context.Context, from grader.ConfigRef, n int) ([]Config, error) {
	return all(ctx, tx, configColumns, `config_versions v JOIN configs c ON c.name = v.name
		WHERE v.name = $1 AND v.version <= $2 ORDER BY v.version DESC`+limit(n), from.Name, from.Version)
}

// SaveConfig adds a version. It returns ErrConflict unless that version is the next one, so that
// of two saves made from the same version only the first is kept.
func (tx *Tx) SaveConfig(ctx context.Context, c *Config) error {
	if err := tx.refuseShared(ctx, c.Name); err != nil {
		return err
	}
	claim := `UPDATE configs SET version = $2 WHERE name = $1 AND version = $2 - 1`
	if c.Version == 1 {
		claim = `INSERT INTO configs (name, version) VALUES ($1, $2) ON CONFLICT DO NOTHING`
	}
	if err := tx.change(ctx, ErrConflict, claim, c.Name, c.Version); err != nil {
		return err
	}
	return tx.insert(ctx, "config_versions", configColumns(c))
}
