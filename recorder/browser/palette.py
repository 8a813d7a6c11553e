"""Choosing a project in the command palette."""

from contextlib import suppress
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from recorder.browser.memory_rows import project_counts
from recorder.browser.text import line
from recorder.browser.view import ProjectChosen, View
from recorder.errors import HarkError


class ProjectCommands(Provider):
    """Textual's own matcher reads names as markup, so it is not used."""

    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield DiscoveryHit(hit.prompt, hit.command, hit.text)

    async def search(self, query: str) -> Hits:
        view = self.app.screen_stack[0].query(View).first()
        with suppress(HarkError):  # The screen beneath already says what is wrong.
            projects = await view.link.read(partial(project_counts, chosen=view.project))
            for rank, project in enumerate(projects):
                text = line("Show ", project.name)
                if all(word in f"project {text.plain}".casefold() for word in query.casefold().split()):
                    choose = partial(view.post_message, ProjectChosen(project.id))
                    yield Hit(1 / (rank + 2), text, choose, text.plain)
