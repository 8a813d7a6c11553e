"""The list of keys."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from recorder.browser.text import AGENT, FAINT, joined, line

_EVERYWHERE = (
    ("↑ ↓ j k", "Move; also PgUp, PgDn, Home, End and the mouse"),
    ("tab", "Go to the next pane"),
    ("1-5 ← →", "Choose a tab"),
    ("s", "Choose a project"),
    ("t", "Switch between light and dark"),
    ("^p", "Open the command palette"),
    ("q", "Quit"),
)


class KeysScreen(ModalScreen[None]):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark,enter", "dismiss", "Close")]

    def __init__(self, of_the_tab: Iterable[Binding]) -> None:
        super().__init__()
        self._own = [(self.app.get_key_display(binding), binding.tooltip) for binding in of_the_tab]

    def compose(self) -> ComposeResult:
        lines = []
        for heading, keys in (("In this tab", self._own), ("Everywhere", _EVERYWHERE)):
            lines += [line((heading, FAINT))] if keys else []
            lines += [line((f"{key:>8}  ", f"bold {AGENT}"), meaning) for key, meaning in keys]
        box = VerticalScroll(Static(joined(lines)))
        box.border_title, box.border_subtitle = "Keys", "Escape closes"
        yield box

    def on_click(self) -> None:
        self.dismiss()


def distinct(bindings: Sequence[BindingType]) -> list[Binding]:
    """One for each action, with the first of its keys."""
    first: dict[str, Binding] = {}
    for binding in Binding.make_bindings(bindings):
        first.setdefault(binding.action, binding)
    return list(first.values())
