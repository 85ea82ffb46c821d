-- +goose Up
-- Each filter of a list, alone or with a service, has an index that also gives the list's order.

CREATE INDEX reports_by_config ON reports (config_name, started_at, created_at, id);
CREATE INDEX reports_by_job ON reports (job, started_at, created_at, id);
CREATE INDEX reports_by_service_job ON reports (service_id, job, started_at, created_at, id);

-- These find a report's forerunners: the previous one, the last Ready one, and that of the same build.
CREATE INDEX reports_in_line ON reports (service_id, job, branch, started_at, created_at, id);
CREATE INDEX reports_in_line_by_verdict ON reports (service_id, job, branch, verdict, started_at, created_at, id);
CREATE INDEX reports_in_line_by_build ON reports (service_id, build, job, branch, started_at, created_at, id);

CREATE INDEX quality_iterations_by_config ON quality_iterations (config_name, created_at, id);
CREATE INDEX quality_runs_by_state ON quality_runs ((finished_at > 0), updated_at, id);
CREATE INDEX quality_runs_by_service_state ON quality_runs (service_id, (finished_at > 0), updated_at, id);
CREATE INDEX quality_runs_by_service_team ON quality_runs (service_id, team, updated_at, id);

DROP INDEX rollouts_by_lane;
CREATE INDEX rollouts_by_config ON rollouts (config_name, created_at, id);
CREATE INDEX rollouts_by_any_build ON rollouts (build, created_at, id);
CREATE INDEX rollouts_by_lane ON rollouts (resolved_lane, created_at, id);
CREATE INDEX rollouts_by_verdict ON rollouts (verdict, created_at, id);
CREATE INDEX rollouts_by_service_build ON rollouts (service_id, build, created_at, id);
CREATE INDEX rollouts_by_service_lane ON rollouts (service_id, resolved_lane, created_at, id);
CREATE INDEX rollouts_by_service_verdict ON rollouts (service_id, verdict, created_at, id);

-- How many rollout results there are that are not withdrawn.
CREATE TABLE rollout_counts (
    service_id    TEXT NOT NULL REFERENCES services (id),
    resolved_lane TEXT NOT NULL,
    verdict       TEXT NOT NULL,
    results       BIGINT NOT NULL,
    PRIMARY KEY (service_id, resolved_lane, verdict)
);

INSERT INTO rollout_counts (service_id, resolved_lane, verdict, results)
SELECT service_id, resolved_lane, verdict, count(*) FROM rollouts WHERE withdrawn_at = 0 GROUP BY service_id, resolved_lane, verdict;
