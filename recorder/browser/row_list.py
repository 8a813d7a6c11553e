"""A list of any length that keeps the user's place while the store changes under it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from recorder.browser.link import Feed, Link, Query
from recorder.browser.paging import FIRST, LAST, REACH, Anchor, Page, Row
from recorder.browser.text import FAINT, block
from recorder.store.database import Store

T = TypeVar("T")
Loader = Callable[[Store, Anchor], Page[T]]

_INDENT = Content.styled("  │ ", FAINT)


class RowList(ScrollView, Generic[T], can_focus=True):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("pageup", "turn_page(-1)", "Page up", show=False),
        Binding("pagedown", "turn_page(1)", "Page down", show=False),
        Binding("home", "first", "First", show=False),
        Binding("end", "last", "Last", show=False),
    ]

    class Moved(Message):
        """The row under the cursor is another, or has changed."""

        def __init__(self, rows: object) -> None:
            super().__init__()
            self.rows = rows

    class Opened(Message):
        """The row under the cursor was double-clicked."""

    def __init__(self, link: Link, loader: Callable[[], Loader[T]], *, id: str, start: Anchor = FIRST) -> None:
        """While the cursor is on the row at the ``start`` end of the list, it stays there as new rows arrive."""
        super().__init__(id=id)
        self.feed: Feed[Page[T]] = Feed(link, self, self._ask, self._show, self._blank)
        self.page: Page[T] = Page([])
        self._loader = loader
        self._start = self._anchor = start
        self._cursor = 0
        self._is_placing = False
        self.is_seeking = False
        """It was sent somewhere, and still shows the rows of where it was."""
        self._place: tuple[str | None, int, int] = (None, 0, 0)
        """The cursor's row as it was last shown: its key, the length of its body, and its height on the screen."""
        self._lines: list[tuple[Content, bool]] = []
        """Each with whether it is the main line of its row."""
        self._tops = [0]
        """The first line of each row, and the end of the last."""
        self._strips: dict[tuple[int, bool], Strip] = {}

    @property
    def current(self) -> T | None:
        return self.page.rows[self._cursor].item if self.page.rows else None

    @property
    def follows(self) -> bool:
        return self._anchor == self._start

    def go_to(self, anchor: Anchor | None = None) -> None:
        """Load the list anew, from its start unless told where."""
        self._anchor, self.is_seeking = anchor or self._start, True
        self.feed.reload()

    def hold(self) -> None:
        """Stay on this row even if it is at the start, for what is about to be done to it."""
        if self.page.rows and not self.is_seeking:
            self._anchor = self.page.rows[self._cursor].anchor

    def release(self) -> None:
        """Undo ``hold``."""
        self._select(self._cursor)

    def on_mount(self) -> None:
        self.feed.start()

    def on_resize(self) -> None:
        self._lay_out()
        self._reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or not self.page.rows or offset.y + self.scroll_offset.y >= self._tops[-1]:
            return
        index = bisect_right(self._tops, offset.y + self.scroll_offset.y) - 1
        if index == self._cursor and event.chain == 2:
            self.post_message(self.Opened())
        else:
            self._select(index)

    def action_move(self, step: int) -> None:
        if not self.page.rows:
            return
        top, bottom = self._tops[self._cursor : self._cursor + 2]
        if bottom > self.scroll_offset.y + self.size.height if step > 0 else top < self.scroll_offset.y:
            self._scroll(self.scroll_offset.y + step)  # A tall row is read to its end first.
        else:
            self._select(self._cursor + step)
            self._reveal_cursor()

    def action_turn_page(self, step: int) -> None:
        target = bisect_right(self._tops, self._tops[self._cursor] + step * self.size.height) - 1
        target = target if target != self._cursor else target + step
        self._scroll(self.scroll_offset.y + step * self.size.height)
        self._select(target)
        self._reveal_cursor()

    def action_first(self) -> None:
        self.go_to(FIRST)

    def action_last(self) -> None:
        self.go_to(LAST)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        """The wheel takes the cursor along, since the rows are loaded around it."""
        super().watch_scroll_y(old_value, new_value)
        top = round(new_value)
        if self.page.rows and not self._is_placing and self.size.height:
            first, last = bisect_right(self._tops, top) - 1, bisect_left(self._tops, top + self.size.height) - 1
            if not first <= self._cursor <= last:
                self._select(min(max(self._cursor, first), last))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        number, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if number >= len(self._lines):
            return Strip.blank(width, self.visual_style.rich_style)
        text, is_main = self._lines[number]
        chosen = is_main and self._tops[self._cursor] <= number < self._tops[self._cursor + 1]
        if (number, chosen) not in self._strips:
            style = self.get_visual_style("row-list--cursor") if chosen else self.visual_style
            marked = Content.styled("▌" if chosen else " ", "$primary") + text
            strips = Visual.to_strips(self, marked, width, 1, style, apply_selection=False, pad=True)
            self._strips[number, chosen] = strips[0]
        return self._strips[number, chosen]

    def _ask(self) -> Query[Page[T]]:
        load, anchor = self._loader(), self._anchor
        return lambda store: load(store, anchor)

    def _show(self, page: Page[T]) -> None:
        before = self.page.rows[self._cursor] if self.page.rows else None
        if before:
            self._place = before.anchor.key, len(before.body), self._tops[self._cursor] - self.scroll_offset.y
        self.page, self._cursor = page, self._index_in(page)
        was_seeking, self.is_seeking = self.is_seeking, False
        self._lay_out()
        now = page.rows[self._cursor] if page.rows else None
        if now:
            key, body, height = self._place
            jumped = key != now.anchor.key and (was_seeking or self.follows)
            self._scroll(self._tops[self._cursor] - (self.size.height // 3 if jumped else height))
            if was_seeking or (key, body) != (now.anchor.key, len(now.body)):
                self._reveal_cursor()
            self._anchor = self._anchor if self.follows else now.anchor
            self._load_more()
        if was_seeking or before != now:
            self.post_message(self.Moved(self))

    def _blank(self, message: str) -> None:
        self._show(Page([], advice=message))

    def _index_in(self, page: Page[T]) -> int:
        keys = [row.anchor.key for row in page.rows]
        if self._anchor.key in keys:
            return keys.index(self._anchor.key)
        nearest = bisect_left([row.anchor.position for row in page.rows], self._anchor.position)
        return max(0, min(nearest, len(keys) - 1))

    def _select(self, index: int) -> None:
        rows = self.page.rows
        index = max(0, min(index, len(rows) - 1))
        if not rows or self.is_seeking:
            return
        self._cursor = index
        at_top, at_bottom = index == 0 and not self.page.more_above, index == len(rows) - 1 and not self.page.more_below
        self._anchor = self._start if (at_bottom if self._start == LAST else at_top) else rows[index].anchor
        if not self.feed.busy:
            self._load_more()
        self.refresh()
        self.post_message(self.Moved(self))

    def _load_more(self) -> None:
        nears_top, nears_bottom = self._cursor < REACH // 2, len(self.page.rows) - self._cursor < REACH // 2
        if (nears_top and self.page.more_above) or (nears_bottom and self.page.more_below):
            self.feed.reload()

    def _lay_out(self) -> None:
        width = max(10, self.size.width - self.styles.scrollbar_size_vertical - 1)
        self._lines, self._tops = [], [0]
        for row in self.page.rows:
            self._lines += _lines_of(row, width)
            self._tops.append(len(self._lines))
        if not self.page.rows:
            self._lines = [(part, False) for text in block(self.page.advice) for part in text.wrap(width) or [text]]
        self._strips.clear()
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()

    def _reveal_cursor(self) -> None:
        if self.page.rows:
            top, bottom = self._tops[self._cursor : self._cursor + 2]
            self._scroll(min(top, max(self.scroll_offset.y, bottom - self.size.height)))

    def _scroll(self, y: int) -> None:
        self._is_placing = True
        self.scroll_to(y=y, animate=False, force=True)
        self._is_placing = False


def _lines_of(row: Row[T], width: int) -> list[tuple[Content, bool]]:
    body = [_INDENT + part for text in row.body for part in text.fold(width - len(_INDENT)) or [text]]
    return [*((text, False) for text in row.above), (row.text, True), *((text, False) for text in (*row.below, *body))]
