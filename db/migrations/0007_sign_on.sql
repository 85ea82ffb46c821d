-- +goose Up
-- A person who comes through OpenID Connect has an issuer and a subject; a local account has neither.
ALTER TABLE users ADD COLUMN issuer TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN subject TEXT NOT NULL DEFAULT '';
-- At their last sign-on, none of their groups had a role.
ALTER TABLE users ADD COLUMN unmapped BOOLEAN NOT NULL DEFAULT FALSE;

CREATE UNIQUE INDEX users_by_identity ON users (issuer, subject) WHERE issuer <> '';
