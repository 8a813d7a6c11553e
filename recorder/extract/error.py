"""An error, with what reasoning wants to know about it."""

import re
from functools import cached_property

from recorder.extract.diagnosis.diagnose import Diagnosis
from recorder.extract.diagnosis.kinds import Kind, Stage, kind_of, stage_of
from recorder.extract.diagnosis.tool_output import Rank
from recorder.extract.vocabulary import is_test_file, telling_words

# Not `java.lang.Error`, which is a class.
_PATH = re.compile(r"(?<![\w./@-])[\w./@-]*\w\.(?:[a-z]\w*+|[A-Z]\b)(?!\.\w)|\b(?:Make|Docker|Gem|Rake)file\b")
_PLACED_PATH = re.compile(rf"(?:{_PATH.pattern})(?=[:(,\"'`’)\]]| line | \.\.)")
_AT_LINE = re.compile(rf"(?:{_PATH.pattern})(?=:\d| line \d| on line \d)")
_MAKE_TRAILER = re.compile(r"\*\*\* \[.*")
_NO_PROJECT = re.compile(
    r"package\.json|cargo\.toml|go\.mod|pom|makefile|gemfile|git repo|cmakelists|pyproject|compose"
    r"|find main module|rakefile|meson\.build|gradle build|mix\.exs|project or solution"
)
_LAUNCH_FAILURES = (126, 127)


class Error:
    """Without a diagnosis, all that is known is the exit code."""

    def __init__(self, diagnosis: Diagnosis | None, exit_code: int | None, folder: str) -> None:
        self.diagnosis = diagnosis
        self.cause = diagnosis.cause if diagnosis else f"exit status {exit_code}"
        self.signature = diagnosis and diagnosis.signature
        self.message = diagnosis.message if diagnosis else ""
        self.context = diagnosis.context if diagnosis else ""
        self.tests = diagnosis.tests if diagnosis else frozenset()
        self._exit_code = exit_code
        self._folder = folder

    @cached_property
    def kind(self) -> Kind:
        if self.diagnosis is None and self._exit_code in _LAUNCH_FAILURES:
            return "dependency" if self._exit_code == 127 else "permission"
        return kind_of(self.cause)

    @cached_property
    def stage(self) -> Stage:
        return Stage.LAUNCH if self._exit_code in _LAUNCH_FAILURES else stage_of(self.cause)

    @cached_property
    def subject(self) -> frozenset[str]:
        """The words that say what it is about."""
        text = self.cause.replace(self._folder + "/", "") if len(self._folder) > 1 else self.cause
        return telling_words(text if self.diagnosis else "")

    @cached_property
    def files(self) -> frozenset[str]:
        """Those that the cause names."""
        return frozenset(_PATH.findall(self.cause))

    @cached_property
    def missing_files(self) -> frozenset[str]:
        """Those that could not be opened, as opposed to the source that tried to."""
        return self.files - set(_AT_LINE.findall(self.cause)) if self.kind == "file" else frozenset()

    @cached_property
    def files_nearby(self) -> frozenset[str]:
        """Those that the output names around the cause, as in a traceback; not those in echoed commands."""
        by_the_way = self.stage == Stage.LINK or self.kind == "assertion"  # Make names its file whatever has failed.
        context = _MAKE_TRAILER.sub("", self.context) if by_the_way else self.context
        return frozenset(_PLACED_PATH.findall(context)) | self.files

    @property
    def is_telling(self) -> bool:
        """More is known than that it failed."""
        return self.diagnosis is not None and self.diagnosis.rank != Rank.TRAILER

    @property
    def is_in_test(self) -> bool:
        return any(map(is_test_file, self.files or self.files_nearby))

    @property
    def lacks_project(self) -> bool:
        """The tool found nothing of its own in the directory."""
        return bool(_NO_PROJECT.search(self.message))
