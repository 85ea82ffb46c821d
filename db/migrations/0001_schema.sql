-- +goose Up
-- Times are Unix milliseconds, 0 for "not yet". Columns that hold JSON say so.

CREATE TABLE users (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    role          TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    disabled      BOOLEAN NOT NULL,
    created_at    BIGINT NOT NULL
);

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

-- One-time links. The link that creates the first admin has no user.
CREATE TABLE links (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE sign_in_attempts (
    subject    TEXT PRIMARY KEY,
    attempts   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL
);

CREATE TABLE audit (
    number  BIGINT PRIMARY KEY,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL
);

CREATE TABLE configs (
    name    TEXT PRIMARY KEY,
    version BIGINT NOT NULL
);

CREATE TABLE config_versions (
    name       TEXT NOT NULL REFERENCES configs (name),
    version    BIGINT NOT NULL,
    author     TEXT NOT NULL,
    note       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    body       TEXT NOT NULL, -- JSON
    PRIMARY KEY (name, version)
);

INSERT INTO configs (name, version) VALUES ('default', 1);
INSERT INTO config_versions (name, version, author, note, created_at, body)
VALUES ('default', 1, 'Shipgrade', 'The built-in defaults', 0, '{}');

CREATE TABLE services (
    id             TEXT PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE,
    config_name    TEXT NOT NULL REFERENCES configs (name),
    default_branch TEXT NOT NULL,
    archived       BOOLEAN NOT NULL,
    touched_at     BIGINT NOT NULL
);

-- Every name that a service has had, the current one included.
CREATE TABLE service_names (
    name       TEXT PRIMARY KEY,
    service_id TEXT NOT NULL REFERENCES services (id)
);

CREATE TABLE reports (
    id               TEXT PRIMARY KEY,
    service_id       TEXT NOT NULL REFERENCES services (id),
    build            TEXT NOT NULL,
    branch           TEXT NOT NULL,
    commit_id        TEXT NOT NULL,
    job              TEXT NOT NULL,
    status           TEXT NOT NULL,
    started_at       BIGINT NOT NULL,
    created_at       BIGINT NOT NULL,
    heard_at         BIGINT NOT NULL,
    rerun_of         TEXT NOT NULL,
    submitted_by     TEXT NOT NULL,
    submitter_id     TEXT NOT NULL,
    config_name      TEXT NOT NULL,
    config_version   BIGINT NOT NULL,
    withdrawn_at     BIGINT NOT NULL DEFAULT 0,
    withdrawn_by     TEXT NOT NULL DEFAULT '',
    withdrawn_reason TEXT NOT NULL DEFAULT '',
    -- The rest summarises the latest grade, or says why there is none.
    grade_id         TEXT NOT NULL DEFAULT '',
    verdict          TEXT NOT NULL,
    summary          TEXT NOT NULL,
    frozen           BOOLEAN NOT NULL DEFAULT FALSE,
    score            DOUBLE PRECISION,
    confidence       DOUBLE PRECISION NOT NULL DEFAULT 0,
    marks            TEXT NOT NULL DEFAULT '',
    FOREIGN KEY (config_name, config_version) REFERENCES config_versions (name, version)
);

CREATE INDEX reports_by_start ON reports (started_at, created_at, id);
CREATE INDEX reports_by_verdict ON reports (verdict, started_at, created_at, id);
CREATE INDEX reports_by_build ON reports (build, started_at, created_at, id);
CREATE INDEX reports_by_branch ON reports (branch, started_at, created_at, id);
CREATE INDEX reports_by_service ON reports (service_id, started_at, created_at, id);
CREATE INDEX reports_by_service_verdict ON reports (service_id, verdict, started_at, created_at, id);
CREATE INDEX reports_by_service_build ON reports (service_id, build, started_at, created_at, id, job);
CREATE INDEX reports_by_service_branch ON reports (service_id, branch, started_at, created_at, id);

CREATE TABLE idempotency_keys (
    name         TEXT PRIMARY KEY,
    submitter_id TEXT NOT NULL,
    body_hash    TEXT NOT NULL,
    kind         TEXT NOT NULL, -- what the request made, such as a report
    result_id    TEXT NOT NULL
);

CREATE TABLE evidence (
    report_id    TEXT PRIMARY KEY REFERENCES reports (id),
    notices      TEXT NOT NULL, -- JSON
    sources      TEXT NOT NULL, -- JSON
    measurements TEXT NOT NULL  -- JSON, without the findings
);

CREATE TABLE findings (
    report_id      TEXT NOT NULL REFERENCES reports (id),
    family         TEXT NOT NULL,
    place          BIGINT NOT NULL,
    finding_key    TEXT NOT NULL,
    is_new         BOOLEAN NOT NULL,
    acceptance_id  TEXT NOT NULL,
    accepted_count BIGINT NOT NULL,
    units          BIGINT NOT NULL,
    part           TEXT NOT NULL,
    check_name     TEXT NOT NULL,
    severity       TEXT NOT NULL,
    endpoint       TEXT NOT NULL,
    field          TEXT NOT NULL,
    detail         TEXT NOT NULL,
    recorded       TEXT NOT NULL,
    replayed       TEXT NOT NULL,
    related        TEXT NOT NULL, -- JSON, or empty
    PRIMARY KEY (report_id, family, place),
    UNIQUE (report_id, finding_key)
);

CREATE INDEX new_findings ON findings (report_id, family, place, acceptance_id) WHERE is_new;
CREATE INDEX accepted_findings ON findings (report_id, family, acceptance_id, place) WHERE acceptance_id <> '';

-- Append-only. A row holds its whole input, so nothing that changes later can move it.
-- The large columns come last, where a reader of the small ones does not page them in.
CREATE TABLE grades (
    id            TEXT PRIMARY KEY,
    report_id     TEXT NOT NULL REFERENCES reports (id),
    number        BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    author        TEXT NOT NULL,
    cause         TEXT NOT NULL,
    rules_version BIGINT NOT NULL,
    score         DOUBLE PRECISION,
    marks         TEXT NOT NULL,
    tallies       TEXT NOT NULL, -- JSON, as are all below
    history       TEXT NOT NULL,
    frozen        TEXT NOT NULL,
    settings      TEXT NOT NULL,
    scorecard     TEXT NOT NULL,
    steps         TEXT NOT NULL,
    acceptances   TEXT NOT NULL,
    UNIQUE (report_id, number)
);

CREATE TABLE acceptances (
    id              TEXT PRIMARY KEY,
    service_id      TEXT NOT NULL REFERENCES services (id),
    report_id       TEXT NOT NULL REFERENCES reports (id),
    build           TEXT NOT NULL,
    this_build_only BOOLEAN NOT NULL,
    owner           TEXT NOT NULL,
    reason          TEXT NOT NULL,
    until_day       TEXT NOT NULL, -- YYYY-MM-DD
    author          TEXT NOT NULL,
    author_id       TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    reopened_at     BIGINT NOT NULL,
    reopened_by     TEXT NOT NULL,
    covers          TEXT NOT NULL, -- JSON
    counts          TEXT NOT NULL  -- JSON
);

CREATE INDEX acceptances_by_service ON acceptances (service_id, until_day);
CREATE INDEX acceptances_by_creation ON acceptances (created_at, id);

-- Every OpenAPI document that a service has had; at most one is in use.
CREATE TABLE specs (
    service_id  TEXT NOT NULL REFERENCES services (id),
    hash        TEXT NOT NULL,
    in_use      BOOLEAN NOT NULL,
    attached_at BIGINT NOT NULL,
    attached_by TEXT NOT NULL,
    info        TEXT NOT NULL, -- JSON
    content     TEXT NOT NULL, -- JSON: the file's bytes in base64
    PRIMARY KEY (service_id, hash)
);

-- What one access log held for one day.
CREATE TABLE production (
    service_id TEXT NOT NULL REFERENCES services (id),
    day        TEXT NOT NULL, -- YYYY-MM-DD
    log        TEXT NOT NULL,
    lines      BIGINT NOT NULL,
    not_http   BIGINT NOT NULL,
    calls      TEXT NOT NULL, -- JSON
    PRIMARY KEY (service_id, day, log)
);
