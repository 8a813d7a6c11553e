-- What only an agent's session has. Its id is the provider's own.
CREATE TABLE agent_sessions (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    source TEXT NOT NULL,
    -- 'working', 'waiting' or 'ended'.
    state TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    model TEXT,
    cwd TEXT,
    transcript TEXT,
    context_tokens INTEGER,
    context_window INTEGER,
    -- Since when hooks have reported it: 0 from its very start, null never.
    watched_since INTEGER
);

-- What an agent did besides running commands, and the conversation where that is saved.
CREATE TABLE agent_events (
    seq INTEGER PRIMARY KEY,
    -- 'read' or 'write' (text is the path), 'tool' (its subject), 'prompt', 'reply' or 'compaction'.
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    at INTEGER NOT NULL,
    tool TEXT,
    failed INTEGER NOT NULL,
    supplemental INTEGER NOT NULL
);
CREATE INDEX agent_events_by_session ON agent_events (session, at);
CREATE INDEX agent_events_by_time ON agent_events (at);

-- The ids of all that was ever taken from a hook or a transcript. They outlast `hark forget`, so that reading a
-- transcript again brings nothing back. `day` is the end of the day on which it happened.
CREATE TABLE agent_seen (
    id TEXT PRIMARY KEY,
    day INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX agent_seen_by_day ON agent_seen (day);
