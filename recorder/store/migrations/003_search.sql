CREATE VIRTUAL TABLE command_search USING fts5 (
    command, excerpt, content = 'commands', content_rowid = 'seq', tokenize = 'unicode61 remove_diacritics 2'
);
