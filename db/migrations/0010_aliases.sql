-- +goose Up
ALTER TABLE findings ADD COLUMN aliases TEXT NOT NULL DEFAULT ''; -- JSON, or empty
