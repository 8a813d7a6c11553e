import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def install(*words, path):
    command = [shutil.which("sh"), ROOT / "shell/install.sh", *words]
    return subprocess.run(command, env={"HOME": str(Path.home()), "PATH": str(path)}, capture_output=True, text=True)


def test_the_wheel_ships_the_hooks_and_finds_them(home):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", home, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(home.glob("harkback-*.whl"))) as wheel:
        wheel.extractall(home / "site")
    shipped = home / "site/recorder/shell"
    assert {file.name for file in shipped.iterdir()} >= {file.name for file in (ROOT / "shell").iterdir()}
    assert list(home.glob("site/recorder/store/migrations/*.sql"))
    hook = subprocess.check_output([sys.executable, "-m", "recorder", "init", "zsh"], cwd=home / "site", text=True)
    assert str(shipped / "hook.zsh") in hook


def test_without_a_recent_python_the_remedy_is_named(home):
    done = install(ROOT, path=home)
    assert done.returncode == 1
    assert "Python 3.11 or newer was not found; install it, or install uv" in done.stderr


def test_another_installation_is_not_overwritten(home):
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/hark").write_text("pipx's")
    assert "installed in another way" in install(path="/usr/bin:/bin").stderr
    assert (home / ".local/bin/hark").read_text() == "pipx's"
