-- One row for each query or save by an agent.
CREATE TABLE access_log (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    query TEXT NOT NULL,
    -- A JSON array of the ids of the memories that were returned or saved.
    memories TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    project TEXT NOT NULL,
    session TEXT,
    refused INTEGER NOT NULL,
    at INTEGER NOT NULL
);
CREATE INDEX access_log_by_time ON access_log (at);
