-- The tables that format 1 made on PostgreSQL. Their rows are taken from schema_1.sqlite.
CREATE TABLE betaboard_decisions (
    id INTEGER NOT NULL,
    experiment TEXT NOT NULL,
    decision TEXT,
    variant TEXT,
    note TEXT NOT NULL,
    saved_by TEXT NOT NULL,
    saved_at FLOAT(53) NOT NULL,
    PRIMARY KEY (id)
);
CREATE TABLE betaboard_state (
    schema_version INTEGER NOT NULL,
    revision INTEGER NOT NULL
);
CREATE TABLE betaboard_versions (
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    number INTEGER NOT NULL,
    action TEXT NOT NULL,
    saved_by TEXT NOT NULL,
    saved_at FLOAT(53) NOT NULL,
    experiments INTEGER NOT NULL,
    upload BIGINT NOT NULL,
    base INTEGER,
    source TEXT NOT NULL,
    header TEXT NOT NULL,
    corrections TEXT NOT NULL,
    notes JSON NOT NULL,
    splits JSON NOT NULL,
    counts BYTEA NOT NULL,
    problems BYTEA NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (name, number)
);
