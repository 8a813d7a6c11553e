"""Giving memory back: search, project context, and the explanation of a failure."""
