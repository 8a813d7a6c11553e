"""Import, export and sync."""
