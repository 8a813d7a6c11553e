import pytest

from recorder.records import Conclusion


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("cp needs.sample deps/needs.txt", []),
        ("echo yaml >> needs.txt", []),
        ("pip install -r needs.txt", ["edit deps/needs.txt"]),
    ],
)
def test_an_edit_is_a_step_unless_a_command_plainly_makes_it(command, steps):
    found = Conclusion("solved", "make", "error", solution=(command,), files=("deps/needs.txt",))
    assert found.fix_steps == [*steps, command]
