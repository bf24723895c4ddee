-- +goose Up
CREATE TABLE experiences (
    run_id   TEXT PRIMARY KEY,
    tenant   TEXT NOT NULL,
    audience TEXT NOT NULL,
    team     TEXT NOT NULL,
    ended_at INTEGER NOT NULL,
    state    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX experiences_by_audience ON experiences (tenant, audience, state);
CREATE INDEX experiences_open ON experiences (tenant, audience, state, ended_at) WHERE state < 2;

CREATE TABLE skill_uses (
    run_id     TEXT NOT NULL,
    skill      TEXT NOT NULL,
    version    INTEGER NOT NULL,
    tenant     TEXT NOT NULL,
    audience   TEXT NOT NULL,
    deliveries INTEGER NOT NULL,
    accepted   INTEGER NOT NULL,
    PRIMARY KEY (run_id, skill)
) STRICT, WITHOUT ROWID;
CREATE INDEX skill_uses_by_audience ON skill_uses (tenant, audience);

CREATE TABLE learning_tenants (
    tenant  TEXT PRIMARY KEY,
    seq     INTEGER NOT NULL,
    enabled INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE audiences (
    tenant   TEXT NOT NULL,
    audience TEXT NOT NULL,
    seq      INTEGER NOT NULL,
    PRIMARY KEY (tenant, audience)
) STRICT, WITHOUT ROWID;

CREATE TABLE learning_reviews (
    tenant   TEXT NOT NULL,
    position TEXT NOT NULL,
    audience TEXT NOT NULL,
    review   BLOB NOT NULL,
    PRIMARY KEY (tenant, position)
) STRICT;
CREATE INDEX learning_reviews_by_audience ON learning_reviews (tenant, audience, position);
