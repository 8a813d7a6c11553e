"""The MCP server: tools through which an agent reads the memory and adds to it."""
