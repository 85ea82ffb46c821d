-- +goose Up

CREATE TABLE quality_runs (
    id          TEXT PRIMARY KEY,
    service_id  TEXT NOT NULL REFERENCES services (id),
    name        TEXT NOT NULL,
    number      BIGINT NOT NULL,
    team        TEXT NOT NULL,
    iterations  BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    finished_by TEXT NOT NULL,
    final_id    TEXT NOT NULL, -- the iteration that it stands at; empty if all are withdrawn
    UNIQUE (service_id, name, number)
);

CREATE INDEX quality_runs_by_update ON quality_runs (updated_at, id);
CREATE INDEX quality_runs_by_service ON quality_runs (service_id, updated_at, id);
CREATE INDEX quality_runs_by_team ON quality_runs (team, updated_at, id);

CREATE TABLE quality_iterations (
    id               TEXT PRIMARY KEY,
    run_id           TEXT NOT NULL REFERENCES quality_runs (id),
    number           BIGINT NOT NULL,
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
    score            DOUBLE PRECISION NOT NULL,
    unrounded        DOUBLE PRECISION NOT NULL,
    halvings         DOUBLE PRECISION, -- NULL for a true 0
    threshold        DOUBLE PRECISION NOT NULL,
    successful       BOOLEAN NOT NULL,
    criticals        BIGINT NOT NULL,
    -- A dimension that was not checked is NULL.
    correctness      DOUBLE PRECISION,
    completeness     DOUBLE PRECISION,
    integrity        DOUBLE PRECISION,
    quality          DOUBLE PRECISION,
    accessibility    DOUBLE PRECISION,
    UNIQUE (run_id, number),
    FOREIGN KEY (config_name, config_version) REFERENCES config_versions (name, version)
);

CREATE INDEX quality_iterations_by_creation ON quality_iterations (created_at, id);
CREATE INDEX quality_iterations_by_build ON quality_iterations (service_id, build, job, created_at);
CREATE INDEX quality_iterations_by_job ON quality_iterations (run_id, job, number);

-- With its issues, a row holds an iteration's whole input, so nothing that changes later can move it.
CREATE TABLE quality_grades (
    iteration_id TEXT PRIMARY KEY REFERENCES quality_iterations (id),
    settings     TEXT NOT NULL, -- JSON, as are all below
    scorecard    TEXT NOT NULL,
    provenance   TEXT NOT NULL,
    tally        TEXT NOT NULL
);

CREATE TABLE quality_issues (
    iteration_id      TEXT NOT NULL REFERENCES quality_iterations (id),
    place             BIGINT NOT NULL, -- open before resolved, then worst first
    number            BIGINT NOT NULL, -- as it came
    counted_dimension TEXT NOT NULL,
    counted_severity  TEXT NOT NULL,
    dimension         TEXT NOT NULL,
    severity          TEXT NOT NULL,
    cross_file        BOOLEAN NOT NULL,
    resolved          BOOLEAN NOT NULL,
    tool              TEXT NOT NULL,
    rule              TEXT NOT NULL,
    title             TEXT NOT NULL,
    location          TEXT NOT NULL,
    PRIMARY KEY (iteration_id, place)
);

CREATE TABLE quality_notes (
    id              TEXT PRIMARY KEY,
    run_id          TEXT NOT NULL REFERENCES quality_runs (id),
    after_iteration BIGINT NOT NULL,
    author          TEXT NOT NULL,
    body            TEXT NOT NULL,
    created_at      BIGINT NOT NULL
);

CREATE INDEX quality_notes_by_run ON quality_notes (run_id, after_iteration, created_at);
