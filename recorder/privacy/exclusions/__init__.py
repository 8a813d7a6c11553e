"""Which lines are never recorded, and which keep no output."""
