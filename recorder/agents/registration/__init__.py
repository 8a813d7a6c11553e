"""Connecting agents to hark: their MCP entry, their hooks, and the lines for AGENTS.md."""
