"""Coding agents: the MCP server, registration, and one module per provider."""
