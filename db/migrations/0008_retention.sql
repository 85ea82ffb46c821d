-- +goose Up
-- Retention hides a result in one step, and deletes its rows in as many as their number needs.
ALTER TABLE reports ADD COLUMN dropped BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE quality_iterations ADD COLUMN dropped BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE quality_runs ADD COLUMN dropped BOOLEAN NOT NULL DEFAULT FALSE;

CREATE INDEX dropped_reports ON reports (created_at, id) WHERE dropped;
CREATE INDEX dropped_iterations ON quality_iterations (created_at, id) WHERE dropped;
CREATE INDEX dropped_runs ON quality_runs (created_at, id) WHERE dropped;

-- With dropped before the time, no search within a build picks these two for their order.
CREATE INDEX reports_by_arrival ON reports (service_id, dropped, created_at);
CREATE INDEX quality_iterations_by_arrival ON quality_iterations (service_id, dropped, created_at);

CREATE INDEX quality_runs_by_finish ON quality_runs (service_id, finished_at);
CREATE INDEX quality_notes_by_creation ON quality_notes (created_at);
CREATE INDEX acceptances_by_report ON acceptances (report_id);
CREATE INDEX idempotency_keys_by_result ON idempotency_keys (result_id);
CREATE INDEX idempotency_keys_by_kind ON idempotency_keys (kind);

-- Builds that were dropped while a result of theirs did not pass. They take no further result.
CREATE TABLE closed_builds (
    service_id TEXT NOT NULL REFERENCES services (id),
    build      TEXT NOT NULL,
    closed_at  BIGINT NOT NULL,
    PRIMARY KEY (service_id, build)
);
