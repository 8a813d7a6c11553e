# shellcheck shell=bash disable=SC2034,SC2154
# The half of the hook that bash and zsh share: modes, the FIFO, and the recorder's health. See docs/capture.md.
#
# At a prompt only builtins run, and nothing waits. Locals start with __, so that none hides a variable of the user's.
# Each shell's own half defines __hark_read, __hark_clock, __hark_token, __hark_open, __hark_write, __hark_receive
# and __hark_restart.

# Whether this shell may record at all. Sets the paths.
__hark_locate() {
  [[ -z ${HARK_EXTRACTING-} && -x $__hark_python ]] || return 1
  if [[ -n ${HARK_HOME-} ]]; then
    case $HARK_HOME in
      /*) __hark_data=${HARK_HOME%/} ;;
      \~/*) __hark_data=$HOME${HARK_HOME#\~} ;;
      *) __hark_data=$PWD/$HARK_HOME ;;
    esac
    __hark_config=$__hark_data
  fi
  __hark_run=$__hark_data/run/local
  if __hark_read /proc/sys/kernel/hostname; then __hark_run=$__hark_data/run/${__hark_text%$'\n'}; fi
}

# Runs once, however often the start-up file is read. It may replace this shell by the relay.
__hark_begin() {
  [[ ${__hark_id-} != $$-* ]] || return 0
  __hark_token
  __hark_id=$$-$__hark_text __hark_terminal='' __hark_capture=commands __hark_fifo='' __hark_fd='' __hark_mode=off
  __hark_number=0 __hark_running=0 __hark_launches=0 __hark_launch_after=0 __hark_recorder='' __hark_reply_fd=''
  __hark_steady='' __hark_launched_at='' __hark_ended=0 __hark_flag=''
  __hark_folder='' __hark_moved=0 __hark_linked='' __hark_noticed='' __hark_hint=''

  # A new pane inherits HARK_TERMINAL too, so it counts only if it names this very terminal.
  local __inherited=${HARK_TERMINAL-} __failed=${HARK_RELAY_FAILED-}
  local __parent=${__inherited%%:*}
  builtin unset HARK_RELAY_FAILED
  if [[ ${__inherited#*:*:} == "$__hark_tty" ]] && builtin kill -0 "${__parent%%-*}"; then
    __hark_terminal=$__parent
    [[ $__inherited != *:output:* ]] || __hark_capture=output
  fi
  __hark_read_mode
  if [[ $__hark_capture != output ]]; then
    __hark_inherit_incognito "$__parent"
    if [[ $__hark_mode != off && -z $__failed ]] && __hark_wants_relay; then __hark_restart; fi
  fi
  builtin export "HARK_TERMINAL=${__hark_terminal:=$__hark_id}:$__hark_capture:$__hark_tty"
  __hark_flag=$__hark_run/$__hark_terminal.incognito
  __hark_marker="\033]6973;${__hark_terminal#*-};%s;$__hark_id:%s\007"
  [[ $__hark_capture == output ]] || __hark_marker=%.0s
  __hark_read_mode
  builtin export "HARK_MODE=$__hark_mode" "HARK_PROJECT="
  # If this is a nested shell, what is typed at its prompts is no output of the command that started it.
  __hark_mark e 0
}

__hark_inherit_incognito() {
  [[ -n $1 ]] && __hark_read "$__hark_run/$1.incognito" || return 0
  (builtin umask 077 && builtin printf %s "$__hark_text" >|"$__hark_run/$__hark_id.incognito")
}

__hark_wants_relay() {
  # Under an instant prompt the standard streams are not the terminal.
  [[ -n $__hark_tty && -t 0 && -t 1 && -r $__hark_scripts/relay.sh ]] || return 1
  # On a console, startx and its kind need the real device. Midnight Commander waits for its own child to stop.
  [[ ($__hark_tty == /dev/pts/* || $__hark_tty == /dev/ttys*) && -z ${MC_SID-} ]] || return 1
  # Start-up files that clear HARK_TERMINAL must not start relays without end.
  if __hark_read "/proc/$PPID/comm" && [[ $__hark_text == hark/* ]]; then return 1; fi
  __hark_read "$__hark_config/config.toml" || return 0
  __hark_text=$'\n'${__hark_text//[[:blank:]\"\']/}
  [[ $__hark_text != *$'\n'capture=commands* ]]
}

__hark_read_mode() {
  local __was=$__hark_mode
  __hark_mode=off
  if [[ ! -e $__hark_data/mode && $__was != off && -x $__hark_python && -d $__hark_scripts ]]; then
    # The data directory has vanished, but nobody said `hark off`.
    __hark_make_directory && (builtin umask 077 && builtin echo recording >|"$__hark_data/mode")
  fi
  [[ -s $__hark_data/mode ]] || return 0
  if [[ ! -O $__hark_data ]]; then
    __hark_notice "its data belongs to another user"
    return 0
  fi
  __hark_mode=recording
  if [[ $__was == incognito && -n $__hark_fifo && ! -p $__hark_fifo ]]; then
    # The flag has vanished with the runtime directory. That must not end the pause.
    __hark_mode=incognito
    __hark_make_directory && (builtin umask 077 && : >>"$__hark_flag")
  elif [[ -e $__hark_flag ]]; then
    __hark_read "$__hark_flag"
    __hark_text=${__hark_text//[^0-9]/}
    __hark_clock
    if ((${__hark_text:-0} == 0 || __hark_text > ${__hark_now%[.,]*})); then __hark_mode=incognito; fi
  fi
}

# Runs a system program, whatever the user's PATH, functions and umask are.
__hark_tool() (
  builtin umask 077
  builtin unset -f "$1"
  PATH=/usr/bin:/bin:${PATH-} builtin exec "$@"
)

__hark_make_directory() {
  local __nearest=$__hark_run
  while [[ -n $__nearest && ! -e $__nearest ]]; do __nearest=${__nearest%/*}; done
  ((EUID)) || [[ -O ${__nearest:-/} ]] || return 1
  [[ $__nearest == "$__hark_run" ]] || __hark_tool mkdir -p -- "$__hark_run"
  [[ -O $__hark_run ]]
}

# Whether descriptor $1 is open on the FIFO or terminal $2. macOS gives /dev/fd a device of its own, so -ef fails there.
__hark_is_on() {
  [[ /dev/fd/$1 -ef $2 ]] || [[ ! -d /proc/self && ((-p /dev/fd/$1 && -p $2) || (-t $1 && -c $2)) ]]
}

# False also if the user has since put a file of their own on the descriptor.
__hark_is_connected() {
  [[ -n $__hark_fd ]] && __hark_is_on "$__hark_fd" "$__hark_fifo" &&
    __hark_is_on "$__hark_reply_fd" "$__hark_run/$__hark_id.replies" &&
    { [[ $__hark_shell == zsh ]] || __hark_is_on "$__hark_scratch" "$__hark_run/$__hark_id.scratch"; }
}

__hark_connect() {
  __hark_is_connected && return 0
  __hark_fifo=$__hark_run/$__hark_id.$__hark_shell.$__hark_capture.$__hark_terminal.events
  __hark_recorder='' __hark_launch_after=0
  if ! { __hark_make_directory && __hark_open; }; then
    __hark_notice "it cannot use $__hark_run"
    return 1
  fi
  [[ ! -p $__hark_run/doorbell ]] || builtin echo 1<>"$__hark_run/doorbell"
}

# Arguments are the event's kind, then its fields.
__hark_send() {
  __hark_is_connected && __hark_write '' "hark1 $1" "${@:2}" .
}

# Tells the relay where a command's output starts (s) or ends (e, or w if the prompt waits for a hint).
__hark_mark() {
  # shellcheck disable=SC2059
  builtin printf "$__hark_marker" "$1" "$2" >>/dev/tty
}

__hark_is_recorder() {
  [[ -n $1 ]] || return 1
  if [[ -d /proc/self ]]; then
    __hark_read "/proc/$1/stat" && [[ $__hark_text == *'(hark-recorder) '[RSD]* ]]
  else
    builtin kill -0 "$1"
  fi
}

__hark_recorder_is_up() {
  __hark_is_recorder "$__hark_recorder" && return 0
  __hark_read "$__hark_run/recorder.pid" && [[ ${__hark_text%% *} != "$__hark_recorder" ]] || return 1
  __hark_recorder=${__hark_text%% *}
  __hark_is_recorder "$__hark_recorder"
}

# The launcher holds the FIFO until a recorder has it, so its events outlast a shell that exits at once.
__hark_launch() {
  local __found=$__hark_recorder
  [[ ! -e /proc/$__hark_recorder/exe ]] || __found+=' lives'
  __hark_clock
  # It backs off only while launching changes nothing.
  [[ $__found != "$__hark_launched_at" || ${__hark_now%[.,]*} -ge $__hark_launch_after ]] || return 0
  [[ $__found == "$__hark_launched_at" ]] || __hark_launches=0
  __hark_launches=$((__hark_launches + (__hark_launches < 6))) __hark_launched_at=$__found
  __hark_launch_after=$((${__hark_now%[.,]*} + (1 << __hark_launches)))
  (
    builtin umask 077
    builtin trap '' HUP
    builtin echo >|"$__hark_run/starting"
    {
      "$__hark_python" -E -P -m recorder.daemon "$__hark_data" "$__hark_config" "$__hark_run" <&"$__hark_fd" ||
        builtin echo "trouble 0 its recorder cannot start" >&"$__hark_reply_fd"
    } >/dev/null 2>&1 &
  )
}

# Before a command. If the last one's end is still unread after seconds, the recorder is deaf.
__hark_wake_recorder() {
  __hark_clock
  if __hark_recorder_is_up; then
    ((${__hark_now%[.,]*} > ${__hark_ended%[.,]*} + 2 && __hark_number > 1)) && __hark_has_unread || return 0
  fi
  [[ ! -x $__hark_python || ! -d $__hark_scripts ]] || __hark_launch
}

__hark_show() {
  local __room=$((${COLUMNS:-0} > 20 ? COLUMNS - 1 : 160)) __layout='\033[2m%s\033[0m\n'
  [[ -z ${NO_COLOR-} && ${TERM-} != dumb ]] || __layout='%s\n'
  [[ -z ${2-} || ${#1} -le $__room ]] || builtin set -- "${1:0:$((__room - 3))}..."
  # shellcheck disable=SC2059
  builtin printf "$__layout" "$1" >>/dev/tty
}

__hark_notice() {
  [[ -z $__hark_noticed && -z ${__hark_loading-} ]] || return 0
  __hark_noticed=1
  __hark_show "hark is not recording: $1; ${2:-run \`hark doctor\`}"
}

# Takes one message from the recorder, if it comes within $1 seconds.
__hark_take_reply() {
  __hark_receive "$1" || return 1
  local __kind=${__hark_text%% *} __rest=${__hark_text#* }
  local __number=${__rest%% *} __words=${__rest#* }
  case $__kind in
    hint) [[ $__number != "$__hark_running" ]] || __hark_hint=$__words ;;
    trouble) __hark_notice "$__words" ;;
    linked) __hark_linked=1 HARK_PROJECT=$__words ;;
    project)
      __hark_linked=''
      [[ $__number -lt $__hark_moved ]] || HARK_PROJECT=$__words
      ;;
  esac
  return 0
}

# The recorder knows better, but its answer would be a prompt late.
__hark_guess_project() {
  [[ $PWD != "$__hark_folder" ]] || return 0
  __hark_folder=$PWD __hark_moved=$__hark_number
  [[ -z $__hark_linked ]] || return 0
  local __root=$PWD
  while [[ $__root == /?* && ! -e $__root/.git ]]; do __root=${__root%/*}; done
  __root=${__root:-$PWD}
  [[ $__root != "${HOME-}" ]] || __root='~'
  __root=${__root##*/}
  HARK_PROJECT=${__root//[[:cntrl:]]/}
}

# At each prompt. $1 is the exit status; the other arguments are further fields of the command's end.
__hark_finish() {
  __hark_clock
  local __wait=''
  __hark_ended=$__hark_now
  # Statuses from 129 up are signals, such as Ctrl-C.
  if [[ $1 != 0 && $1 -le 128 && $__hark_capture$__hark_mode == outputrecording ]]; then __wait=w; fi
  ((__hark_running == 0)) || __hark_mark "${__wait:-e}" "$__hark_running"
  __hark_read_mode
  [[ $__hark_mode == off ]] || __hark_connect
  if __hark_is_connected; then
    while __hark_take_reply 0; do :; done
    if ((__hark_running)); then
      __hark_hint=''
      __hark_send end "number=$__hark_running" "status=$1" "at=$__hark_ended" "cwd=${PWD-}" "waits=$__wait" "${@:2}"
      if [[ -n $__wait ]] && __hark_recorder_is_up; then __hark_take_reply 0.025; fi
      [[ -z $__hark_hint ]] || __hark_show "$__hark_hint" fit
    fi
    if [[ $__hark_mode != off ]] && ! __hark_recorder_is_up; then __hark_replace_recorder; fi
  fi
  __hark_running=0 HARK_MODE=$__hark_mode
  __hark_guess_project
}

__hark_replace_recorder() {
  if [[ ! -x $__hark_python || ! -d $__hark_scripts ]]; then
    __hark_notice "it has been moved or uninstalled" "open a new terminal"
    return
  fi
  __hark_launch
  ((__hark_launches < 4)) || __hark_notice "its recorder does not answer"
}

# If so, the variables are sent again when it ends. $1 is the line, and the aliases and functions that it uses.
__hark_may_set_variables() {
  [[ $1 == *=* || $1 == *read* || $1 == *source* || $1 == *eval* || $1 == *mapfile* || $1 == *'printf -v'* ]] ||
    [[ " $1" == *[[:space:]\;\&\(]'. '* || " $1" == *[[:space:]\;\&]'for '* ]]
}

# For a prompt: prints a sign for the mode, then the project.
hark_segment() {
  case ${HARK_MODE-} in
    recording) builtin printf '● %s' "${HARK_PROJECT-}" ;;
    incognito) builtin printf '◌ incognito' ;;
    *) builtin printf '○ off' ;;
  esac
}

# For a key: pauses this terminal, or resumes recording.
hark_toggle() {
  local __request=on
  __hark_read_mode 2>/dev/null
  [[ $__hark_mode != recording ]] || __request=incognito
  "$__hark_python" -E -P -m recorder "$__request" </dev/null
  __hark_read_mode 2>/dev/null
  HARK_MODE=$__hark_mode
}
