-- Times are milliseconds since the epoch. `project` holds an id from projects.json.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    started_at INTEGER NOT NULL,
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    host TEXT,
    shell TEXT,
    pid INTEGER,
    ended_at INTEGER,
    agent TEXT,
    summary TEXT
);
CREATE INDEX sessions_by_time ON sessions (started_at);
CREATE INDEX sessions_open ON sessions (started_at) WHERE ended_at IS NULL;

CREATE TABLE commands (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    command TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    cwd TEXT,
    exit INTEGER,
    started_at INTEGER NOT NULL,
    duration_ms INTEGER,
    git_branch TEXT,
    git_commit TEXT,
    worktree TEXT,
    host TEXT,
    running INTEGER NOT NULL,
    supplemental INTEGER NOT NULL,
    signature TEXT,
    cause TEXT,
    -- Where the whole output is: 'none' (never captured), 'excerpt', 'file', or 'dropped' (over the size budget).
    output_in TEXT NOT NULL,
    output_bytes INTEGER NOT NULL,
    excerpt TEXT NOT NULL,
    -- JSON arrays of [path, diff], or null for none.
    edits TEXT,
    changes TEXT
);
CREATE INDEX commands_by_time ON commands (started_at);
CREATE INDEX commands_by_project ON commands (project, started_at);
CREATE INDEX commands_by_session ON commands (session, started_at);
CREATE INDEX commands_by_signature ON commands (signature, started_at) WHERE signature IS NOT NULL;
CREATE INDEX commands_failed ON commands (started_at, project) WHERE exit <> 0;
CREATE INDEX commands_with_file ON commands (started_at, output_bytes) WHERE output_in = 'file';

CREATE TABLE tasks (
    title TEXT NOT NULL,
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    status TEXT NOT NULL,
    assignee TEXT,
    description TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);

-- A session can be attached before its first command, so `session` is no foreign key.
CREATE TABLE task_sessions (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    session TEXT NOT NULL,
    attached_at INTEGER NOT NULL,
    PRIMARY KEY (task, session)
);
CREATE INDEX task_sessions_by_session ON task_sessions (session, attached_at);
