"""Using the browser as a person does: by its keys, and by what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager
from functools import wraps

from textual.events import Key

from recorder.browser.app import Browser
from recorder.paths import current_paths

PATIENCE_SECONDS = 20


class User:
    def __init__(self, browser, pilot):
        self.browser, self.pilot = browser, pilot

    def segments(self):
        return [list(strip) for strip in self.browser.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join("".join(segment.text for segment in line) for line in self.segments())

    def line_with(self, text):
        return next(line for line in self.screen.split("\n") if text in line)

    def colour_of(self, text):
        return next(s.style.color.get_truecolor() for line in self.segments() for s in line if text in s.text)

    async def press(self, *keys):
        """Unlike the pilot's, this waits for the answer to each key and not for an idle processor."""
        for key in keys:
            self.browser.post_message(Key(key, key if len(key) == 1 else None))
            await self.loaded()

    async def type(self, text):
        for character in text:
            self.browser.post_message(Key("space" if character == " " else character, character))
        await self.loaded()

    async def loaded(self):
        calm = 0
        while calm < 3:  # A message may be between two queues.
            await asyncio.sleep(0.002)
            nodes = [self.browser, *self.browser.screen.walk_children(with_self=True)]
            busy = any(feed.busy for feed in self.browser.link.feeds) or any(n.message_queue_size for n in nodes)
            calm = 0 if busy else calm + 1

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(map(self.screen.__contains__, texts)))

    async def sees_no(self, text):
        await self.until(lambda: text not in self.screen)

    async def is_told(self, text):
        await self.until(lambda: any(text in told.message for told in self.browser._notifications))

    async def is_on(self, text):
        """The cursor's row has this text."""
        await self.until(
            lambda: any(text in line.rpartition("▌")[2] for line in self.screen.split("\n") if "▌" in line)
        )


@asynccontextmanager
async def browsing(project=None, size=(80, 24)):
    browser = Browser(current_paths(), project)
    async with browser.run_test(size=size, notifications=True) as pilot:
        user = User(browser, pilot)
        await user.loaded()
        yield user


def in_event_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run
