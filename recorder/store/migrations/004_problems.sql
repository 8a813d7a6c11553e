-- One row for each failure that extraction follows. It holds ids alone, so that nothing forgotten can return from here.
CREATE TABLE problems (
    -- The command that first failed.
    id TEXT PRIMARY KEY REFERENCES commands (id) ON DELETE CASCADE,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    -- 'open'; 'passed' (a run got past its error, which may yet return); 'solved'; 'flaky'; 'stale' (too old to
    -- follow); or 'dropped' (no problem after all, or gone for an unknown reason).
    state TEXT NOT NULL,
    -- When it last failed.
    failed_at INTEGER NOT NULL,
    -- A JSON array of the ids of its later failing runs.
    reruns TEXT NOT NULL,
    -- A test that was just written to fail.
    expected INTEGER NOT NULL,
    -- The conclusion that was written for it, if any.
    memory TEXT
) WITHOUT ROWID;
CREATE INDEX problems_followed ON problems (project, failed_at) WHERE state IN ('open', 'passed');
CREATE INDEX problems_by_session ON problems (session);

-- Conclusions that were sent to an agent CLI, and their status then. Each is sent once for each status.
CREATE TABLE agent_extractions (
    memory TEXT NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (memory, status)
) WITHOUT ROWID;
