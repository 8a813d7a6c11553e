#!/bin/sh
# The relay's parent. It holds the pty, so that the user's shell outlives the death of any Python. See docs/capture.md.
#
# Usage: relay.sh PYTHON PACKAGES RUN_DIRECTORY TERMINAL SHELL ARGUMENT_0 [ARGUMENT]...
# Descriptor 7 gives the environment that the shell first started with. No variable below is one that users export.

hark_python=$1 hark_packages=$2 hark_run=$3 hark_terminal=$4 hark_shell=$5 hark_name=$6
shift 6
hark_started='' hark_finished='' hark_relay='' hark_crashes=0

plain_shell() {
  exec 7<&- 8<&- 9<&- 2>&1
  export HARK_RELAY_FAILED=1
  case $hark_name in -*) set -- -l "$@" ;; esac
  exec "$hark_shell" "$@"
}

# For when Python has gone under an open terminal. The window's size no longer follows, but the shell lives on.
copy_without_python() {
  # The relay left the pty non-blocking. Without perl to undo that, cat fails whenever it would wait.
  perl -MFcntl -e 'fcntl(STDIN, F_SETFL, O_RDWR)' <&9
  command -p cat <&8 >&9 &
  while LC_ALL=C command -p cat <&9 2>&1 >&8 | command -p grep -q temporarily; do command -p sleep 0.05; done
  kill -s KILL $!
  exit 0
}

exec 8<&0 2>/dev/null
command exec 9<>/dev/ptmx || plain_shell "$@"

# The relay reports by two signals that nothing else sends: the shell runs, in this directory; the shell has exited.
trap 'hark_started=1 hark_woken=1; cd -P "/proc/$hark_relay/cwd"' URG
trap 'hark_finished=1 hark_woken=1' VTALRM
# A stopped relay would freeze the terminal.
trap 'hark_woken=1; kill -s CONT "$hark_relay"' CHLD
# An interactive shell ignores these too.
trap 'hark_woken=1' INT QUIT TERM TSTP

while :; do
  "$hark_python" -I -S \
    -c 'import sys; sys.path += sys.argv[1:2]; from recorder.capture.relay.main import main; main()' \
    "$hark_packages" "$hark_run" "$hark_terminal" "$hark_started" "$hark_shell" "$hark_name" "$@" <&8 8<&- &
  hark_relay=$!
  # A trap cuts the wait short. Only a wait that ends by itself gives the relay's status.
  hark_woken=1 hark_status=255
  while [ -n "$hark_woken" ] && [ "$hark_status" -gt 128 ]; do
    hark_woken=''
    wait "$hark_relay"
    hark_status=$?
  done
  [ -z "$hark_finished" ] || exit "$hark_status"
  [ -n "$hark_started" ] || plain_shell "$@"
  [ "$hark_status" -gt 128 ] || hark_crashes=$((hark_crashes + 1))
  [ "$hark_status" -gt 128 ] || [ "$hark_crashes" -lt 2 ] || command -p sleep 1 # An upgrade may be under way.
  [ "$hark_crashes" -lt 5 ] || copy_without_python
done
