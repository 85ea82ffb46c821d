-- +goose Up

ALTER TABLE reports ADD COLUMN job_url TEXT NOT NULL DEFAULT '';
ALTER TABLE quality_iterations ADD COLUMN job_url TEXT NOT NULL DEFAULT '';
ALTER TABLE rollouts ADD COLUMN job_url TEXT NOT NULL DEFAULT '';

-- A run key has one report for each time that its shards were sent; the newest takes further ones.
CREATE TABLE sharded_reports (
    report_id   TEXT PRIMARY KEY REFERENCES reports (id),
    service_id  TEXT NOT NULL REFERENCES services (id),
    run_key     TEXT NOT NULL,
    shard_count BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    UNIQUE (service_id, run_key, created_at)
);

CREATE TABLE shards (
    report_id  TEXT NOT NULL REFERENCES sharded_reports (report_id),
    number     BIGINT NOT NULL,
    arrived_at BIGINT NOT NULL,
    evidence   TEXT NOT NULL, -- JSON; empty once a later report has taken it over
    PRIMARY KEY (report_id, number)
);
