CREATE TABLE betaboard_checkpoint (
    basis JSON NOT NULL,
    counts BYTEA NOT NULL,
    problems BYTEA NOT NULL
);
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
CREATE TABLE betaboard_definitions (
    id INTEGER NOT NULL,
    patch JSON NOT NULL,
    saved_by TEXT NOT NULL,
    saved_at FLOAT(53) NOT NULL,
    PRIMARY KEY (id)
);
CREATE TABLE betaboard_experiments (
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    aliases JSON NOT NULL,
    archived BOOLEAN NOT NULL,
    merged_into INTEGER,
    PRIMARY KEY (id)
);
CREATE TABLE betaboard_imports (
    id INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    position INTEGER NOT NULL,
    undone BOOLEAN NOT NULL,
    name TEXT NOT NULL,
    saved_by TEXT NOT NULL,
    saved_at FLOAT(53) NOT NULL,
    header TEXT NOT NULL,
    corrections TEXT NOT NULL,
    targets JSON NOT NULL,
    report JSON NOT NULL,
    row_count INTEGER NOT NULL,
    notes JSON NOT NULL,
    counts BYTEA NOT NULL,
    problems BYTEA NOT NULL,
    files BYTEA,
    PRIMARY KEY (id)
);
CREATE TABLE betaboard_state (
    schema_version INTEGER NOT NULL,
    revision INTEGER NOT NULL
);
