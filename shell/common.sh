# shellcheck shell=bash disable=SC2034,SC2154
# What bash and zsh both do around a command: __hark_announce before it, and __hark_finish at the next prompt.
#
# Only builtins run. Each shell defines __hark_open, __hark_write, __hark_has_unread, __hark_receive, __hark_describe
# and __hark_list_jobs, and calls with a local array __fields.

# These variables go with every event, and so do those whose names have one of these parts: they may hold a secret, or
# tell what is activated. The sieve is coarse; privacy/masking/names.py and capture/declarations.py decide.
__hark_usual_names='HOME PATH OLDPWD CDPATH HISTFILE'
__hark_telling_parts='pass|pw|psw|psk|phrase|word|mnemonic|secr|key|auth|cred|jwt|bearer|cookie|sess|salt|pepper|seed'
__hark_telling_parts+='|otp|hmac|signature|pin|pat|sk|licen|code|login|_env|_version|nvm_bin|ruby|toolchain|opam|nix_sh'
for __hark_text in '[tokenTOKEN]' '[secrtSECRT]' '[paswordPASWORD]'; do # With their letters in any order.
  __hark_telling_parts+="|$__hark_text$__hark_text$__hark_text$__hark_text$__hark_text"
done
__hark_sifted=''

# $1 is the command's number and $2 its line. A space-led or incognito line never leaves the shell.
__hark_announce() {
  __hark_is_told=0
  __hark_wake_recorder
  if [[ $__hark_mode == incognito ]]; then
    __fields+=(incognito=1)
  elif [[ $2 == [^\ ]* ]]; then
    __hark_is_told=1
    __hark_describe "$2"
    __fields+=("line=$2")
  fi
  ((__hark_number)) || __fields+=(first=1)
  __hark_clock
  __hark_send start "number=$1" "at=$__hark_now" "histfile=${HISTFILE-}"
  ((!__hark_is_told)) || __hark_mark s "$1"
}

# The arguments are the exit status, and then those of the pipeline's stages.
__hark_finish() {
  __hark_clock
  local __at=$__hark_now __wait='' __status
  __hark_ended=$__hark_seconds
  # After a failure the prompt waits for a hint. Not after Ctrl-C, a closed pipe, or Ctrl-Z on macOS or Linux.
  for __status; do
    case $__status in 0 | 130 | 141 | 146 | 148) ;; *) __wait=w ;; esac
  done
  [[ $__hark_is_told$__hark_capture == 1output ]] || __wait=''
  ((!__hark_running)) || __hark_mark "${__wait:-e}" "$__hark_running"
  __hark_read_mode
  [[ $__hark_mode == recording ]] || __hark_is_told=0
  if __hark_is_connected || { [[ $__hark_mode != off ]] && __hark_connect; }; then
    while __hark_take_reply 0; do :; done
    ((!__hark_running)) || __hark_send end "number=$__hark_running" "status=$1" "at=$__at" "waits=$__wait"
    if __hark_recorder_is_up || __hark_find_recorder; then
      [[ -z $__wait ]] || __hark_take_reply 0.025
    elif [[ $__hark_mode != off ]]; then
      __hark_replace_recorder
    fi
  fi
  __hark_running=0 __hark_is_told=0 HARK_MODE=$__hark_mode
  [[ $PWD == "$__hark_folder" ]] || __hark_guess_project
}

# Arguments are the event's kind, then fields. The shell's variables go along if the line did.
__hark_send() {
  ((__hark_patience == 250)) || __hark_has_unread || __hark_patience=250
  __hark_list_jobs
  __hark_write '' "hark1 $1" "${@:2}" "cwd=${PWD-}" "newest_job=${!:-}" "jobs=$__hark_text" "${__fields[@]}"
}

# A FIFO holds only 8 KB on macOS. The waits for room come to half a second at most, until it has been emptied again.
__hark_wait_for_room() {
  ((__hark_patience > 0 && __hark_patience--)) || return 1
  __hark_take_reply 0.002 || builtin true
}

# Takes one message from the recorder, if it comes within $1 seconds.
__hark_take_reply() {
  __hark_receive "$1" || return 1
  local __kind=${__hark_text%% *} __rest=${__hark_text#* }
  local __number=${__rest%% *} __words=${__rest#* }
  case $__kind in
    hint)
      [[ $__number == "$__hark_running" ]] || return 0
      __hark_show "$__words" fit
      __hark_is_told=0
      __hark_write '' 'hark1 shown' "number=$__number"
      ;;
    fill) __hark_fill "$__words" ;;
    trouble) __hark_notice "$__words" ;;
    linked) __hark_linked=1 HARK_PROJECT=$__words ;;
    project)
      __hark_linked=''
      [[ $__number -lt $__hark_moved ]] || HARK_PROJECT=$__words
      ;;
  esac
  return 0
}

# False also if the user has since put a file of their own on a descriptor.
__hark_is_connected() {
  __hark_is_open=''
  [[ -n $__hark_fd ]] && __hark_is_on "$__hark_fd" "$__hark_fifo" "$__hark_reply_fd" "$__hark_run/$__hark_id.replies" \
    "${__hark_scratch-}" "$__hark_run/$__hark_id.scratch" && __hark_is_open=1
}

__hark_connect() {
  __hark_fifo=$__hark_run/$__hark_id.$__hark_shell.$__hark_capture.$__hark_terminal.events
  __hark_recorder='' __hark_launch_after=0 __hark_patience=250
  if ! { __hark_make_directory && __hark_open; }; then
    __hark_notice "it cannot use $__hark_run"
    return 1
  fi
  __hark_is_open=1
  # While this byte is unread, no recorder has opened the FIFO.
  builtin printf '\0' >&"$__hark_fd"
  [[ ! -p $__hark_run/doorbell ]] || builtin echo 1<>"$__hark_run/doorbell"
}

# For standard input and output. bash and zsh 5.8 cannot set the flag themselves. GNU dd does it in a millisecond.
__hark_stop_blocking() {
  __hark_tool dd iflag=nonblock oflag=nonblock count=0 ||
    "$__hark_python" -I -S -c 'import os; os.set_blocking(0, False); os.set_blocking(1, False)'
}

# Of the one that was last found.
__hark_recorder_is_up() {
  [[ -n $__hark_recorder ]] || return 1
  if [[ -d /proc/self ]]; then
    __hark_read "/proc/$__hark_recorder/stat" && [[ $__hark_text == *'(hark-recorder) '[RSD]* ]]
  else
    builtin kill -0 "$__hark_recorder"
  fi
}

__hark_find_recorder() {
  __hark_read "$__hark_run/recorder.pid" && __hark_recorder=${__hark_text%% *} && __hark_recorder_is_up
}

# Before a command. A FIFO forgets its contents when its last holder exits, so if a busy recorder has yet to open this
# one, a launcher holds it. If the last command's end is still unread after seconds, the recorder is deaf.
__hark_wake_recorder() {
  if ! __hark_recorder_is_up && ! __hark_find_recorder; then
    __hark_launch
  elif __hark_has_unread; then
    __hark_clock
    if ((!__hark_number)); then __hark_run_launcher; elif ((__hark_seconds > __hark_ended + 2)); then __hark_launch; fi
  fi
}

__hark_replace_recorder() {
  if [[ ! -x $__hark_python || ! -d $__hark_scripts ]]; then
    __hark_notice "it has been moved or uninstalled" "open a new terminal"
    return 0
  fi
  __hark_launch
  ((__hark_launches < 4)) || __hark_notice "its recorder does not answer"
}

__hark_launch() {
  local __found=$__hark_recorder
  [[ ! -e /proc/$__hark_recorder/exe ]] || __found+=' lives'
  __hark_clock
  # It backs off only while launching changes nothing.
  [[ $__found != "$__hark_launched_at" || $__hark_seconds -ge $__hark_launch_after ]] || return 0
  [[ $__found == "$__hark_launched_at" ]] || __hark_launches=0
  __hark_launches=$((__hark_launches + (__hark_launches < 6))) __hark_launched_at=$__found
  __hark_launch_after=$((__hark_seconds + (1 << __hark_launches)))
  __hark_run_launcher
}

# It becomes the recorder, or leaves once another one has answered.
__hark_run_launcher() {
  [[ -x $__hark_python && -d $__hark_scripts ]] || return 0
  (
    builtin umask 077
    builtin trap '' HUP
    builtin echo >|"$__hark_run/starting"
    # sh waits for it, since a subshell of zsh spins for ever once its child has been stopped and then killed.
    /bin/sh -c '"$@" >/dev/null || echo trouble 0 its recorder cannot start' sh "$__hark_python" -E -P \
      -m recorder.daemon "$__hark_data" "$__hark_config" "$__hark_run" <&"$__hark_fd" >&"$__hark_reply_fd" &
  ) >/dev/null 2>&1 3>&- # Here, since an orphan that still had the terminal would count as the line's stray job.
}

# The recorder knows better, but its answer would be a prompt late.
__hark_guess_project() {
  __hark_folder=$PWD __hark_moved=$__hark_number
  [[ -z $__hark_linked ]] || return 0
  local __root=$PWD
  while [[ $__root == /?* && ! -e $__root/.git ]]; do __root=${__root%/*}; done
  __root=${__root:-$PWD}
  [[ $__root != "${HOME-}" ]] || __root='~'
  __root=${__root##*/}
  HARK_PROJECT=${__root//[[:cntrl:]]/}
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
