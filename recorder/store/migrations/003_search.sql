-- Terms come from recorder/store/terms.py. They are kept beside the index, not derived again, so that a deletion
-- removes exactly what was added, whatever has changed in the stemmer or in Unicode since.

-- The rowid is the hour in which the command started, shifted left by 32 bits, plus its `seq`. So the newest
-- matches come first, also after old history was imported.
CREATE VIRTUAL TABLE command_search USING fts5 (
    terms, detail = none, columnsize = 0, tokenize = "ascii tokenchars '-_.+~@'"
);

CREATE VIRTUAL TABLE summary_search USING fts5 (
    terms, detail = none, columnsize = 0, tokenize = "ascii tokenchars '-_.+~@'"
);

CREATE INDEX memory_by_type ON memory_index (project, type);

-- Gives each session that has a summary its rowid in summary_search. It is `waiting` until its terms are there.
CREATE TABLE summary_rows (
    seq INTEGER PRIMARY KEY,
    session TEXT NOT NULL UNIQUE,
    waiting INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX summaries_waiting ON summary_rows (seq) WHERE waiting;

CREATE TRIGGER summary_added AFTER INSERT ON sessions WHEN new.summary IS NOT NULL BEGIN
    INSERT INTO summary_rows (session) VALUES (new.id);
END;

CREATE TRIGGER summary_changed AFTER UPDATE OF summary ON sessions WHEN new.summary IS NOT old.summary BEGIN
    DELETE FROM summary_rows WHERE session = old.id;
    INSERT INTO summary_rows (session) SELECT new.id WHERE new.summary IS NOT NULL;
END;

CREATE TRIGGER summary_removed AFTER DELETE ON sessions BEGIN
    DELETE FROM summary_rows WHERE session = old.id;
END;

CREATE TRIGGER summary_unindexed AFTER DELETE ON summary_rows WHEN NOT old.waiting BEGIN
    DELETE FROM summary_search WHERE rowid = old.seq;
END;
