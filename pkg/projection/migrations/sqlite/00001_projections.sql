-- +goose Up
CREATE TABLE runs (
    id              TEXT PRIMARY KEY,
    tenant          TEXT NOT NULL,
    conversation_id TEXT NOT NULL,
    turn            INTEGER NOT NULL,
    team            TEXT NOT NULL,
    submitter       TEXT NOT NULL,
    created         INTEGER NOT NULL,
    status          INTEGER NOT NULL,
    quality         INTEGER NOT NULL,
    wake_at         INTEGER NOT NULL,
    rejections      TEXT NOT NULL,
    summary         BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_outcome ON runs (status, quality, tenant, created, id);
CREATE INDEX runs_by_conversation ON runs (conversation_id, turn);
CREATE INDEX runs_by_deadline ON runs (wake_at) WHERE wake_at > 0;
-- Each of these starts with an expression of its own, so that a query has one index to choose. A planner with a choice
-- walks a wider index for what is common in all, and so passes every run of a tenant for which it is rare.
CREATE INDEX runs_by_tenant ON runs ((tenant || '/'), created, id);
-- Running runs are few. Leaving them out means that most runs enter these once.
CREATE INDEX runs_by_team ON runs ((tenant || '/' || team), status, quality, created, id) WHERE status > 1;
CREATE INDEX runs_by_submitter ON runs ((tenant || '/' || submitter), status, quality, created, id) WHERE status > 1;
CREATE INDEX runs_by_both ON runs ((team || '/' || tenant), submitter, status, quality, created, id) WHERE status > 1;

CREATE TABLE tasks (
    run_id TEXT PRIMARY KEY,
    tasks  BLOB NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE stats (
    tenant        TEXT NOT NULL,
    day           INTEGER NOT NULL,
    status        INTEGER NOT NULL,
    quality       INTEGER NOT NULL,
    rejection     TEXT NOT NULL,
    times         INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    calls         INTEGER NOT NULL,
    cost          INTEGER NOT NULL,
    PRIMARY KEY (tenant, day, status, quality, rejection)
) STRICT, WITHOUT ROWID;

CREATE TABLE messages (
    conversation_id TEXT NOT NULL,
    turn            INTEGER NOT NULL,
    seq             INTEGER NOT NULL,
    reply_of        TEXT NOT NULL,
    message         BLOB NOT NULL,
    PRIMARY KEY (conversation_id, turn, seq)
) STRICT;

CREATE TABLE approvals (
    run_id   TEXT NOT NULL,
    position TEXT NOT NULL,
    tenant   TEXT NOT NULL,
    pending  INTEGER NOT NULL,
    approval BLOB NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT;
CREATE INDEX approvals_by_tenant ON approvals (tenant, pending, position);

CREATE TABLE tokens (
    id     TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    hash   TEXT NOT NULL UNIQUE,
    token  BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tokens_by_tenant ON tokens (tenant, id);

CREATE TABLE outbox (
    run_id TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    tenant TEXT NOT NULL,
    PRIMARY KEY (run_id, seq)
) STRICT, WITHOUT ROWID;
