import os
import signal
import termios

import pexpect

from tests.support.cli import PROGRAM


def test_without_a_terminal_it_says_what_to_use(hark):
    assert "needs a terminal" in hark.refusal("browse")


def test_the_terminal_is_left_as_it_was_even_after_a_signal():
    program = pexpect.spawn(PROGRAM, ["browse"], timeout=60, encoding="utf-8")
    try:
        before = termios.tcgetattr(program.child_fd)
        program.expect_exact("Nothing is recorded yet")
        assert termios.tcgetattr(program.child_fd) != before
        os.kill(program.pid, signal.SIGTERM)
        program.expect(pexpect.EOF)
        assert termios.tcgetattr(program.child_fd) == before
    finally:
        program.close(force=True)
    leaves = {"its own screen": "?1049l", "the mouse": "?1000l", "a hidden cursor": "?25h", "pasting": "?2004l"}
    assert [what for what, code in leaves.items() if f"\x1b[{code}" not in program.before] == []
    assert program.exitstatus == 128 + signal.SIGTERM
