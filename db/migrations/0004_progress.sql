-- +goose Up

-- How far a running report's replay is, as it last said.
ALTER TABLE reports ADD COLUMN progress_stage TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN progress_done BIGINT NOT NULL DEFAULT 0;
ALTER TABLE reports ADD COLUMN progress_total BIGINT NOT NULL DEFAULT 0;
