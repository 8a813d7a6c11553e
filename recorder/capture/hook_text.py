"""What ``hark init`` prints: a few lines that load the hook which ships with the package."""

import sys
from pathlib import Path
from shlex import quote

from recorder.errors import HarkError
from recorder.paths import Paths

SHELLS = ("bash", "zsh")

_PACKAGE = Path(__file__).absolute().parent.parent

# The hook is not copied, so that a saved script loads the new one after an upgrade. An upgrade to another Python
# moves it; then the program is asked where it went. The backslashes keep the user's aliases out.
_SCRIPT = """\
# hark's hook for {shell}. It does nothing in a script, or once hark is uninstalled.
case $- in *i*)
  if \\builtin test -r {hook}; then
    __hark_python={python}
    __hark_packages={packages}
    __hark_scripts={scripts}
    __hark_data={data}
    __hark_config={config}
    \\builtin source {hook}
  elif \\builtin test -x {program} -a -z "${{__hark_asked-}}"; then
    __hark_asked=1
    \\builtin eval "$({program} init {shell} 2>/dev/null)"
  fi
esac
"""


def scripts_directory() -> Path:
    """In the package once installed, and beside it in a checkout."""
    packaged = _PACKAGE / "shell"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "shell"


def hook_script(shell: str, paths: Paths) -> str:
    if shell not in SHELLS:
        raise HarkError(f"hark has no hook for {shell!r}; use one of {', '.join(SHELLS)}")
    places = {
        "hook": scripts_directory() / f"hook.{shell}",
        "python": sys.executable,
        "program": Path(sys.executable).with_name("hark"),
        "packages": _PACKAGE.parent,
        "scripts": scripts_directory(),
        "data": paths.data,
        "config": paths.config,
    }
    return _SCRIPT.format(shell=shell, **{name: quote(str(place)) for name, place in places.items()})
