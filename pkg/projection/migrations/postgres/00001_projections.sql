-- +goose Up
CREATE TABLE runs (
    id              text COLLATE "C" PRIMARY KEY,
    tenant          text COLLATE "C" NOT NULL,
    conversation_id text COLLATE "C" NOT NULL,
    turn            bigint NOT NULL,
    team            text COLLATE "C" NOT NULL,
    submitter       text COLLATE "C" NOT NULL,
    created         bigint NOT NULL,
    status          bigint NOT NULL,
    quality         bigint NOT NULL,
    wake_at         bigint NOT NULL,
    rejections      text COLLATE "C" NOT NULL,
    summary         bytea NOT NULL
);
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
    run_id text COLLATE "C" PRIMARY KEY,
    tasks  bytea NOT NULL
);

CREATE TABLE stats (
    tenant        text COLLATE "C" NOT NULL,
    day           bigint NOT NULL,
    status        bigint NOT NULL,
    quality       bigint NOT NULL,
    rejection     text COLLATE "C" NOT NULL,
    times         bigint NOT NULL,
    input_tokens  bigint NOT NULL,
    output_tokens bigint NOT NULL,
    calls         bigint NOT NULL,
    cost          bigint NOT NULL,
    PRIMARY KEY (tenant, day, status, quality, rejection)
) WITH (fillfactor = 50);

CREATE TABLE messages (
    conversation_id text COLLATE "C" NOT NULL,
    turn            bigint NOT NULL,
    seq             bigint NOT NULL,
    reply_of        text COLLATE "C" NOT NULL,
    message         bytea NOT NULL,
    PRIMARY KEY (conversation_id, turn, seq)
) WITH (toast_tuple_target = 8160);
ALTER TABLE messages ALTER message SET STORAGE EXTERNAL;

CREATE TABLE approvals (
    run_id   text COLLATE "C" NOT NULL,
    position text COLLATE "C" NOT NULL,
    tenant   text COLLATE "C" NOT NULL,
    pending  bigint NOT NULL,
    approval bytea NOT NULL,
    PRIMARY KEY (run_id, position)
);
CREATE INDEX approvals_by_tenant ON approvals (tenant, pending, position);

CREATE TABLE tokens (
    id     text COLLATE "C" PRIMARY KEY,
    tenant text COLLATE "C" NOT NULL,
    hash   text COLLATE "C" NOT NULL UNIQUE,
    token  bytea NOT NULL
);
CREATE INDEX tokens_by_tenant ON tokens (tenant, id);

CREATE TABLE outbox (
    run_id text COLLATE "C" NOT NULL,
    seq    bigint NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    PRIMARY KEY (run_id, seq)
);
