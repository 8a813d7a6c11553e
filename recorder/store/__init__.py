"""Everything on disk: the database, output files and memory files. All SQL lives here."""
