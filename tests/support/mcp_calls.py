"""Call the MCP tools inside the test's process, without the SDK, which takes over a second to import."""

import re

from recorder.agents.mcp.caller import Caller
from recorder.agents.mcp.calls import Service
from recorder.store.database import Store


class Agent:
    def __init__(self, paths, name="claude", only=None, session=None):
        with Store.read(paths) as store:
            self.service = Service(paths, only and store.projects.choose(only))
        self.caller = Caller(name, session)

    def attempt(self, tool, **arguments):
        [found] = [known for known in self.service.tools if known.__name__ == tool]
        return self.service.call(found, self.caller, arguments)

    def __call__(self, tool, **arguments):
        """The text of a call that must be answered."""
        reply = self.attempt(tool, **arguments)
        assert not reply.refused, reply.text
        return reply.text

    def refusal(self, tool, **arguments):
        reply = self.attempt(tool, **arguments)
        assert reply.refused, reply.text
        return reply.text

    def save(self, content, **arguments):
        """The new memory's id."""
        return re.match(r"Saved \w+ (\w+)", self("mem_save", content=content, **arguments))[1]
