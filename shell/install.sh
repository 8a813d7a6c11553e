#!/bin/sh
# Installs or upgrades hark in an environment of its own, then runs `hark setup`.
set -eu

usage="Usage: sh install.sh [--yes] [SOURCE]
SOURCE is a checkout, a wheel or a git+ URL. The default is the checkout that holds this script."

environment=${XDG_DATA_HOME:-$HOME/.local/share}/harkback
link=$HOME/.local/bin/hark

fail() {
    echo "hark: $1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

find_python() {
    for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python; do
        if is_new_enough "$python"; then return 0; fi
    done
    return 1
}

make_environment() {
    # One whose Python has gone, as after an upgrade of the system, is made again.
    if is_new_enough "$environment/bin/python"; then return 0; fi
    if find_python; then
        "$python" -m venv --clear --without-pip "$environment"
    elif has uv; then
        rm -rf "$environment"
        uv venv --quiet --no-project --python '>=3.11' "$environment"
    else
        fail "Python 3.11 or newer was not found; install it, or install uv, which brings its own, and try again"
    fi
}

install_package() (
    unset PYTHONPATH
    export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_USER=0
    own=$environment/bin/python
    failed="the installation failed; mend what the message above names, and try again"
    if "$own" -m pip --version >/dev/null 2>&1 || "$own" -m ensurepip >/dev/null 2>&1; then
        set -- "$own" -m pip
    elif has uv; then
        uv pip install --quiet --compile-bytecode --reinstall-package harkback --python "$own" "$source" || fail "$failed"
        return
    elif find_python && "$python" -m pip --python "$own" --version >/dev/null 2>&1; then
        set -- "$python" -m pip --python "$own" # Debian packages ensurepip apart from Python and pip.
    else
        fail "this Python has no pip; run \`sudo apt install python3-venv\`, or install uv, and try again"
    fi
    # pip keeps an installed package of the same version, though a wheel or a URL may hold newer code.
    if [ -x "$environment/bin/hark" ] && [ ! -d "$source" ]; then
        "$@" install --quiet --force-reinstall --no-deps "$source" || fail "$failed"
    fi
    "$@" install --quiet "$source" || fail "$failed"
)

yes='' source=''
for argument in "$@"; do
    case $argument in
    -y | --yes) yes=--yes ;;
    -h | --help) echo "$usage" && exit ;;
    -*) fail "unknown option $argument; see \`sh install.sh --help\`" ;;
    *) source=$argument ;;
    esac
done
if [ -z "$source" ]; then
    source=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
    [ -f "$source/recorder/__main__.py" ] || fail "this script is not in hark's checkout; name a checkout or a wheel"
elif [ -e "$source" ]; then
    case $source in /*) ;; *) source=$PWD/$source ;; esac # Or pip would take it for the name of a package.
fi
if [ -e "$link" ] && [ "$(readlink "$link")" != "$environment/bin/hark" ]; then
    fail "$link was installed in another way; upgrade it in that way, or remove it and try again"
fi

echo "Installing hark in $environment ..."
make_environment || fail "cannot make $environment; mend what the message above names, and try again"
install_package
mkdir -p "${link%/*}"
ln -sf "$environment/bin/hark" "$link"
echo

if [ ! -t 0 ] || [ ! -t 1 ]; then exec "$link" setup --yes; fi
"$link" setup ${yes:+"$yes"} || fail "it is installed but not set up; run \`$link setup\` when you are ready"
case ${SHELL-} in
*/zsh | */bash)
    echo "This is a new shell, which is being recorded."
    exec "$SHELL" -i
    ;;
*) echo "hark records zsh and bash; start one of them to begin." ;;
esac
