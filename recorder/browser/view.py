"""What the tabs share: the chosen project, a pane of details, and a search box."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from recorder.browser.link import Feed, Link, Query
from recorder.browser.text import block, joined
from recorder.printable import one_line
from recorder.records import Command


class ProjectChosen(Message):
    def __init__(self, project: str | None) -> None:
        super().__init__()
        self.project = project


class CommandWanted(Message):
    """Show this command in its session."""

    def __init__(self, command: Command) -> None:
        super().__init__()
        self.command = command


class View(Container):
    """One tab. Its widget with the class ``main`` has the keys at first."""

    def __init__(self, link: Link, project: str | None, *, id: str) -> None:
        super().__init__(id=id)
        self.link = link
        self.project = project
        """The id of the project that is shown; None for all."""
        self._available: list[bool | None] = []

    def focus_main(self) -> None:
        self.remove_class("reading")
        self.screen.set_focus(self.query_one(".main"))

    def show_project(self, project: str | None) -> None:
        self.project = project

    def update_footer(self) -> None:
        """Only if a key has become usable or unusable, since building it takes longer than moving the cursor."""
        available = [self.check_action(binding.action, ()) for binding in Binding.make_bindings(self.BINDINGS)]
        if available != self._available:
            self._available = available
            self.refresh_bindings()

    def on_descendant_focus(self) -> None:
        if not isinstance(self.screen.focused, Details):
            self.remove_class("reading")

    async def on_row_list_opened(self) -> None:
        """A double click does what Enter does."""
        await self.app.run_action(self.screen.active_bindings["enter"].binding.action, self)

    def action_read(self) -> None:
        """Give the details the whole tab, or take it back."""
        if self.has_class("reading"):
            self.focus_main()
        else:
            self.add_class("reading")
            self.screen.set_focus(self.query_one(Details))


class Details(VerticalScroll):
    def __init__(self, link: Link, ask: Callable[[], Query[list[Content]]], classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.feed = Feed(link, self, ask, self._show, lambda message: self._show(block(message)))
        self._text = Static(markup=False)
        self._shown = Content()
        self._subject: object = None

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        self.feed.start()

    def on_resize(self) -> None:
        self.feed.reload()

    def turn_to(self, subject: object) -> None:
        """Load the details again, and if they are about something else now, show their top."""
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False)
        self.feed.reload()

    def _show(self, lines: list[Content]) -> None:
        if not (text := joined(lines)).is_same(self._shown):
            self._shown = text
            self._text.update(text)


class LineInput(Input):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Textual does not know the slash for a character here, and would open the search again."""
        return key == "slash" or super().check_consume_key(key, character)

    def _on_paste(self, event: events.Paste) -> None:
        """What is pasted is often recorded text too. Textual goes on to call Input's own handler."""
        event.text = one_line(event.text.replace("\r", " ").replace("\n", " "))


class SearchBox(LineInput):
    """In sight only while it has the keys or a text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "leave", "To the results"),
        Binding("escape", "clear_and_leave", "Clear"),
    ]

    def __init__(self, placeholder: str, leave: Callable[[], object]) -> None:
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False)
        self.display = self.cursor_blink = False
        self._leave = leave

    def open(self) -> None:
        """Bind this with priority, so that the keys typed right after it arrive here."""
        self.display = True
        self.screen.set_focus(self)

    def action_leave(self) -> None:
        self._leave()
        self.on_blur()

    def on_blur(self) -> None:
        self.display = bool(self.value) or self.screen.focused is self

    def action_clear_and_leave(self) -> None:
        self.value = ""
        self.action_leave()
