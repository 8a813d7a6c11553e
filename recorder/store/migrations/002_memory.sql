-- A copy of the Markdown files under memory/, which are the truth. It can always be rebuilt.
CREATE TABLE memory_index (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    id TEXT NOT NULL,
    project TEXT NOT NULL,
    workspace TEXT NOT NULL,
    type TEXT NOT NULL,
    topic TEXT,
    session TEXT,
    state TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    audience TEXT,
    status TEXT,
    signature TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- What is wrong with the file, if anything.
    fault TEXT,
    terms TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX memory_stamps ON memory_index (path, size, mtime_ns);
CREATE INDEX memory_by_id ON memory_index (id);
CREATE INDEX memory_by_project ON memory_index (project, pinned, updated_at);
CREATE INDEX memory_by_signature ON memory_index (signature) WHERE signature IS NOT NULL;

-- Queries read this view. A reader shadows it with a temporary one when files have changed by hand.
CREATE VIEW memories AS SELECT * FROM memory_index;
