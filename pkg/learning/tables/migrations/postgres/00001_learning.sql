-- +goose Up
CREATE TABLE experiences (
    run_id   text COLLATE "C" PRIMARY KEY,
    tenant   text COLLATE "C" NOT NULL,
    audience text COLLATE "C" NOT NULL,
    team     text COLLATE "C" NOT NULL,
    ended_at bigint NOT NULL,
    state    bigint NOT NULL
);
CREATE INDEX experiences_by_audience ON experiences (tenant, audience, state);
CREATE INDEX experiences_open ON experiences (tenant, audience, state, ended_at) WHERE state < 2;

CREATE TABLE skill_uses (
    run_id     text COLLATE "C" NOT NULL,
    skill      text COLLATE "C" NOT NULL,
    version    bigint NOT NULL,
    tenant     text COLLATE "C" NOT NULL,
    audience   text COLLATE "C" NOT NULL,
    deliveries bigint NOT NULL,
    accepted   bigint NOT NULL,
    PRIMARY KEY (run_id, skill)
);
CREATE INDEX skill_uses_by_audience ON skill_uses (tenant, audience);

CREATE TABLE learning_tenants (
    tenant  text COLLATE "C" PRIMARY KEY,
    seq     bigint NOT NULL,
    enabled bigint NOT NULL
);

CREATE TABLE audiences (
    tenant   text COLLATE "C" NOT NULL,
    audience text COLLATE "C" NOT NULL,
    seq      bigint NOT NULL,
    PRIMARY KEY (tenant, audience)
);

CREATE TABLE learning_reviews (
    tenant   text COLLATE "C" NOT NULL,
    position text COLLATE "C" NOT NULL,
    audience text COLLATE "C" NOT NULL,
    review   bytea NOT NULL,
    PRIMARY KEY (tenant, position)
);
CREATE INDEX learning_reviews_by_audience ON learning_reviews (tenant, audience, position);
