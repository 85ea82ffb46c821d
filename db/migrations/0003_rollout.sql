-- +goose Up

-- A row holds its whole input, and only its withdrawal ever changes. Lists read the columns
-- before settings; the large ones come last, where a reader of the small ones does not page them in.
CREATE TABLE rollouts (
    id               TEXT PRIMARY KEY,
    service_id       TEXT NOT NULL REFERENCES services (id),
    build            TEXT NOT NULL,
    branch           TEXT NOT NULL,
    commit_id        TEXT NOT NULL,
    job              TEXT NOT NULL,
    created_at       BIGINT NOT NULL,
    submitted_by     TEXT NOT NULL,
    submitter_id     TEXT NOT NULL,
    config_name      TEXT NOT NULL,
    config_version   BIGINT NOT NULL,
    withdrawn_at     BIGINT NOT NULL DEFAULT 0,
    withdrawn_by     TEXT NOT NULL DEFAULT '',
    withdrawn_reason TEXT NOT NULL DEFAULT '',
    verdict          TEXT NOT NULL,
    reason           TEXT NOT NULL,
    resolved_lane    TEXT NOT NULL,
    settings         TEXT NOT NULL, -- JSON, as are all below
    scorecard        TEXT NOT NULL,
    evidence         TEXT NOT NULL,
    FOREIGN KEY (config_name, config_version) REFERENCES config_versions (name, version)
);

CREATE INDEX rollouts_by_creation ON rollouts (created_at, id);
CREATE INDEX rollouts_by_service ON rollouts (service_id, created_at, id);
CREATE INDEX rollouts_by_build ON rollouts (service_id, build, job, created_at);
CREATE INDEX rollouts_by_lane ON rollouts (resolved_lane, verdict, withdrawn_at, service_id);
