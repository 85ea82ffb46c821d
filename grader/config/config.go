package config

import (
	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// Config is a test config as its author wrote it. Every key is optional.
type Config struct {
	Readiness  Readiness            `json:"readiness"`
	Collection Collection           `json:"collection,omitzero"`
	Replay     Replay               `json:"replay,omitzero"`
	Gate       Gate                 `json:"gate,omitzero"`
	Quality    Quality              `json:"quality,omitzero"`
	Rollout    grader.RolloutConfig `json:"rollout,omitzero"`
}

// Parse reads and validates a test config in JSON or YAML.
func Parse(text []byte) (Config, error) {
	var c Config
	if err := fields.DecodeDocument(text, &c); err != nil {
		return Config{}, err
	}
	return c, c.Validate()
}

// Validate returns fields.Errors for everything that is wrong with the config.
func (c *Config) Validate() error {
	problems := fields.Check(c)
	c.Readiness.check(&problems)
	c.Gate.check(&problems)
	c.Collection.checkIgnoredPaths(&problems)
	c.Collection.checkIgnoredFiles(&problems)
	c.Replay.check(&problems)
	c.Quality.check(&problems)
	return problems.Err()
}
