-- +goose Up
ALTER TABLE reports ADD COLUMN pipeline TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN leg TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN base_branch TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN merge_base TEXT NOT NULL DEFAULT '';
ALTER TABLE quality_iterations ADD COLUMN pipeline TEXT NOT NULL DEFAULT '';
ALTER TABLE quality_iterations ADD COLUMN leg TEXT NOT NULL DEFAULT '';
ALTER TABLE rollouts ADD COLUMN pipeline TEXT NOT NULL DEFAULT '';
ALTER TABLE rollouts ADD COLUMN leg TEXT NOT NULL DEFAULT '';

-- A report with no build label belongs to the build of its commit, and so does what was accepted for that build only.
UPDATE acceptances SET build = coalesce((SELECT commit_id FROM reports WHERE reports.id = acceptances.report_id), '')
WHERE this_build_only AND build = '';

ALTER TABLE services ADD COLUMN team TEXT NOT NULL DEFAULT '';
-- The decision on the newest build of the default branch, by which Home sorts and filters; empty until it is worked out.
ALTER TABLE services ADD COLUMN verdict TEXT NOT NULL DEFAULT '';
-- The last such decision that was not pending, which is what a new webhook starts from.
ALTER TABLE services ADD COLUMN final_verdict TEXT NOT NULL DEFAULT '';
-- Whether a person chose the default branch. Until then it follows the service's results.
ALTER TABLE services ADD COLUMN branch_chosen BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE services SET branch_chosen = TRUE WHERE default_branch <> 'main' OR id IN (
    SELECT n.service_id FROM service_names n JOIN audit a ON a.subject = n.name
    WHERE a.action = 'service.change' AND a.detail LIKE '%Default branch from %');

-- Every result of any scorecard, in its build.
CREATE TABLE build_results (
    id          TEXT PRIMARY KEY, -- of the result
    scorecard   TEXT NOT NULL,
    service_id  TEXT NOT NULL REFERENCES services (id),
    build       TEXT NOT NULL, -- the build label, or else the commit
    seen_at     BIGINT NOT NULL, -- when the build was first seen on this kind of branch
    created_at  BIGINT NOT NULL,
    branch      TEXT NOT NULL,
    commit_id   TEXT NOT NULL,
    job         TEXT NOT NULL,
    job_url     TEXT NOT NULL,
    pipeline    TEXT NOT NULL,
    leg         TEXT NOT NULL,
    run_name    TEXT NOT NULL,
    rerun_of    TEXT NOT NULL,
    verdict     TEXT NOT NULL, -- what it counts as; that of a report is in its own row
    withdrawn   BOOLEAN NOT NULL,
    replaced_by TEXT NOT NULL -- set once the result is obsolete
);

INSERT INTO build_results
SELECT r.id, r.scorecard, r.service_id, r.name,
    CASE WHEN r.name = '' THEN r.seen_at ELSE coalesce(min(CASE WHEN r.withdrawn_at = 0 THEN r.seen_at END)
        OVER (PARTITION BY r.service_id, r.name, r.branch IN ('', s.default_branch)), r.seen_at) END,
    r.created_at, r.branch, r.commit_id, r.job, r.job_url, '', '', r.run_name, r.rerun_of, r.verdict, r.withdrawn_at <> 0, ''
FROM (
    SELECT id, 'readiness' AS scorecard, service_id, CASE WHEN build = '' THEN commit_id ELSE build END AS name,
        CASE WHEN created_at - started_at > 86400000 THEN started_at ELSE created_at END AS seen_at,
        created_at, branch, commit_id, job, job_url, '' AS run_name, rerun_of, '' AS verdict, withdrawn_at
    FROM reports WHERE NOT dropped
    UNION ALL
    SELECT i.id, 'quality', i.service_id, i.build, i.created_at, i.created_at, i.branch, i.commit_id, i.job, i.job_url,
        CASE WHEN run.name = i.branch OR i.branch = '' AND run.name = s.default_branch THEN '' ELSE run.name END, '',
        CASE WHEN i.successful THEN 'ready' ELSE 'not_ready' END, i.withdrawn_at
    FROM quality_iterations i JOIN quality_runs run ON run.id = i.run_id JOIN services s ON s.id = i.service_id WHERE NOT i.dropped
    UNION ALL
    SELECT id, 'rollout', service_id, build, created_at, created_at, branch, commit_id, job, job_url, '', '',
        CASE verdict WHEN 'GO' THEN 'ready' WHEN 'NO-GO' THEN 'not_ready' ELSE 'not_graded' END, withdrawn_at
    FROM rollouts
) r JOIN services s ON s.id = r.service_id;

CREATE INDEX results_of_build ON build_results (service_id, build, replaced_by, created_at);
-- Given build = '', SQLite would compile anew at each use every statement that compares build with an argument.
CREATE INDEX unnamed_results ON build_results (service_id, build, replaced_by, branch, created_at) WHERE length(build) = 0;
CREATE INDEX results_of_commit ON build_results (service_id, commit_id, job, created_at);
CREATE INDEX builds_of_job ON build_results (service_id, job, branch, scorecard, seen_at, created_at);
CREATE INDEX builds_of_service ON build_results (service_id, seen_at, build) WHERE replaced_by = '' AND NOT withdrawn AND build <> '';
CREATE INDEX builds_of_branch ON build_results (service_id, branch, seen_at, build) WHERE replaced_by = '' AND NOT withdrawn;

-- The jobs that a service's builds wait for, or once did. Times are those at which builds were first seen.
CREATE TABLE jobs (
    service_id        TEXT NOT NULL REFERENCES services (id),
    on_default_branch BOOLEAN NOT NULL,
    job               TEXT NOT NULL,
    scorecard         TEXT NOT NULL,
    regular_from      BIGINT NOT NULL,
    blocking_from     BIGINT NOT NULL,
    blocking_families TEXT NOT NULL, -- JSON, or empty
    failing_from      BIGINT NOT NULL,
    failing_families  TEXT NOT NULL, -- JSON, or empty
    is_optional       BOOLEAN NOT NULL,
    retired_at        BIGINT NOT NULL,
    decided_by        TEXT NOT NULL,
    PRIMARY KEY (service_id, on_default_branch, job, scorecard)
);

ALTER TABLE tokens ADD COLUMN services TEXT NOT NULL DEFAULT ''; -- JSON, or empty for every service
ALTER TABLE tokens ADD COLUMN prefix TEXT NOT NULL DEFAULT '';
ALTER TABLE tokens ADD COLUMN last_used_at BIGINT NOT NULL DEFAULT 0;

-- Not unique: services that were stored apart stay apart.
CREATE INDEX service_names_in_any_case ON service_names (lower(name));

-- The one spelling of each team.
CREATE TABLE teams (name TEXT PRIMARY KEY);
INSERT INTO teams SELECT min(team) FROM quality_runs WHERE team <> '' GROUP BY lower(team);
UPDATE quality_runs SET team = (SELECT name FROM teams WHERE lower(name) = lower(team))
WHERE team <> '' AND team NOT IN (SELECT name FROM teams);

-- The forms that have taken effect.
CREATE TABLE sent_forms (
    id         TEXT PRIMARY KEY,
    reply      TEXT NOT NULL, -- sealed with a key that only the sender has; empty until it is known
    expires_at BIGINT NOT NULL
);

-- A job's tests, numbered. The newest catalog of a job takes its new tests.
CREATE TABLE test_catalogs (
    id         TEXT PRIMARY KEY,
    service_id TEXT NOT NULL REFERENCES services (id),
    job        TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    names      TEXT NOT NULL -- compressed, in base64, as are the results below
);

CREATE INDEX test_catalogs_of_job ON test_catalogs (service_id, job, created_at);

CREATE TABLE test_results (
    report_id  TEXT PRIMARY KEY REFERENCES reports (id),
    service_id TEXT NOT NULL,
    job        TEXT NOT NULL,
    branch     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    catalog_id TEXT NOT NULL REFERENCES test_catalogs (id),
    results    TEXT NOT NULL
);

CREATE INDEX test_results_of_job ON test_results (service_id, job, created_at);
CREATE INDEX test_results_of_branch ON test_results (service_id, job, branch, created_at);
CREATE INDEX test_results_of_catalog ON test_results (catalog_id);

ALTER TABLE quality_issues ADD COLUMN existing BOOLEAN NOT NULL DEFAULT FALSE;

-- Findings belong to a set, so that many can be written or deleted in steps while no report shows them.
ALTER TABLE reports ADD COLUMN finding_set TEXT NOT NULL DEFAULT ''; -- empty for the set that has the report's own id

-- The sets that no report has: those being written, and those to be deleted.
CREATE TABLE loose_sets (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL -- 0 once it is given up
);

ALTER TABLE findings RENAME TO findings_by_report;

CREATE TABLE findings (
    set_id         TEXT NOT NULL,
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
    aliases        TEXT NOT NULL, -- JSON, or empty
    source_file    TEXT NOT NULL,
    source_line    BIGINT NOT NULL,
    history        TEXT NOT NULL,
    CONSTRAINT findings_in_order PRIMARY KEY (set_id, family, place),
    CONSTRAINT findings_by_key UNIQUE (set_id, finding_key)
);

INSERT INTO findings
SELECT report_id, family, place, finding_key, is_new, acceptance_id, accepted_count, units, part, check_name, severity,
    endpoint, field, detail, recorded, replayed, related, aliases, '', 0, ''
FROM findings_by_report WHERE report_id NOT IN (SELECT id FROM reports WHERE dropped);

DROP TABLE findings_by_report;

CREATE INDEX new_findings ON findings (set_id, family, place, acceptance_id) WHERE is_new;
CREATE INDEX accepted_findings ON findings (set_id, family, acceptance_id, place) WHERE acceptance_id <> '';

-- When the first shard arrived of those that were sent, or sent again, together.
ALTER TABLE sharded_reports ADD COLUMN round_at BIGINT NOT NULL DEFAULT 0;

-- The pipeline that sent a shard. A second one of that number from it belongs to another leg of a matrix.
ALTER TABLE shards ADD COLUMN pipeline TEXT NOT NULL DEFAULT '';
