-- +goose Up
ALTER TABLE services ADD COLUMN public_badge BOOLEAN NOT NULL DEFAULT FALSE;

-- The URL and the secret are needed to send, so no hash can stand in for them.
CREATE TABLE webhooks (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    service_id    TEXT NOT NULL, -- empty for every service
    on_verdict    BOOLEAN NOT NULL,
    on_acceptance BOOLEAN NOT NULL,
    created_by    TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    last_number   BIGINT NOT NULL, -- of its deliveries
    url           TEXT NOT NULL,
    secret        TEXT NOT NULL
);

-- What a webhook last knew: of a service its verdict, of an acceptance its end date.
CREATE TABLE webhook_facts (
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    subject_id TEXT NOT NULL,
    fact       TEXT NOT NULL,
    PRIMARY KEY (webhook_id, subject_id)
);

-- The queue and the log in one.
CREATE TABLE deliveries (
    id         TEXT PRIMARY KEY,
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    number     BIGINT NOT NULL,
    event      TEXT NOT NULL,
    headline   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    state      TEXT NOT NULL,
    attempts   BIGINT NOT NULL,
    tried_at   BIGINT NOT NULL,
    due_at     BIGINT NOT NULL, -- 0 once it is delivered or has failed
    held_until BIGINT NOT NULL, -- by the server that is sending it
    result     TEXT NOT NULL,
    body       TEXT NOT NULL, -- JSON
    UNIQUE (webhook_id, number)
);

CREATE INDEX waiting_deliveries ON deliveries (webhook_id, number) WHERE due_at <> 0;
CREATE INDEX deliveries_by_creation ON deliveries (created_at);
