# shellcheck shell=bash disable=SC2034,SC2154
# The bash half of common.sh, and the start of a command.

# In PS0's subshell, with the last status and this command's number. On descriptor 3 it prints arithmetic assignments,
# which PS0 evaluates in the shell itself.
__hark_start() {
  if [[ -n ${BLE_VERSION-} ]]; then # ble.sh expands PS0 by itself, and keeps a history of its own.
    ((__hark_number)) || [[ $__hark_mode == off ]] || __hark_notice "ble.sh runs the lines here" "start bash without it"
    return 0
  fi
  builtin set +e +k +u -f
  builtin trap - DEBUG ERR RETURN
  builtin shopt -u nocasematch
  local IFS=$' \t\n' __fields __number=0 __entry=''
  __hark_noticed=1 __hark_read_mode # The prompt gives notice, since it can remember that it did.
  if ! __hark_is_connected && [[ $__hark_mode != off ]]; then
    # What this subshell opens closes with it, so a launcher must hold the FIFO.
    __hark_noticed=1 __hark_connect && __hark_launch
  fi
  if [[ ${PROMPT_COMMAND[*]-} != *__hark_prompt* ]]; then
    __hark_ask_for_repair
  elif ((__hark_running)); then
    __hark_mark e "$__hark_running" # Pasted lines run without a prompt between them.
  fi
  [[ -n $__hark_is_open ]] || return 0
  if ((__hark_running)); then
    __hark_clock
    __hark_ended=$__hark_seconds
    __hark_send end "number=$__hark_running" "status=$1" "at=$__hark_now"
  fi
  __hark_is_told=0
  if [[ $__hark_mode != off ]]; then
    __hark_peek_typed || __number=0 __entry=''
    ((!__hark_is_late)) || __fields=(late=1)
    __hark_announce "$2" "$__entry"
  fi
  builtin echo "__hark_is_told = $__hark_is_told, __hark_typed_number = $__number," >&3
}

# Holding both ends, and without blocking, the shell neither hangs on a full FIFO nor dies of a missing reader.
__hark_open() {
  local __base=$__hark_run/$__hark_id __old __events
  for __old in "$__hark_fd" "$__hark_scratch" "$__hark_reply_fd"; do
    [[ -z $__old || ! -p /dev/fd/$__old ]] || exec {__old}>&-
  done
  __hark_fd='' __hark_scratch='' __hark_reply_fd=''
  __hark_tool mkfifo -- "$__base".{scratch,replies} "$__hark_fifo"
  # shellcheck disable=SC2094,SC2261
  [[ -p $__hark_fifo && -p $__base.scratch && -p $__base.replies ]] &&
    __hark_keep __hark_reply_fd "$__base.replies" 0<>"$__base.replies" 0</dev/null &&
    __hark_keep __hark_scratch "$__base.scratch" 0<>"$__base.scratch" 0</dev/null &&
    __hark_keep __events "$__hark_fifo" 0<>"$__hark_fifo" 0</dev/null &&
    __hark_stop_blocking <&"$__events" >&"$__hark_scratch" && __hark_fd=$__events
}

# Opens a descriptor that children do not inherit. Only the copies that bash saves during a redirection are like
# that, and so are copies of those; the caller's second redirection has made one of $2.
__hark_keep() {
  local __saved=10 __free=249
  until __hark_is_on "$__saved" "$2"; do ((++__saved < 200)) || return 1; done
  while [[ -e /dev/fd/$__free ]]; do ((--__free)); done
  # `builtin exec` would undo its redirections. The fallback is for a low limit on open files.
  builtin eval "command exec $__free>&$__saved" || command exec {__free}>&"$__saved" || return 1
  builtin printf -v "$1" %d "$__free"
}

# The recorder drops an event that was cut short.
__hark_write() {
  if ((__hark_is_told)); then
    __hark_watch_variables && builtin eval "\builtin set -- \"\$@\" variables=all $__hark_watched" || return 1
  fi
  builtin printf '%s\0' "$@" . >&"$__hark_fd" || __hark_write_in_pieces "$@" .
}

# printf does not tell how much of a failed write went through. One line of up to 512 bytes goes whole or not at all.
__hark_write_in_pieces() {
  local LC_ALL=C __field __at __piece
  for __field; do
    ((${#__field} < 200000)) || return 1 # The time grows with the square of the length.
    for ((__at = 0; __at < ${#__field}; __at += ${#__piece})); do
      __piece=${__field:__at:512}
      [[ $__piece != *$'\n'* ]] || __piece=${__piece%%$'\n'*}$'\n'
      until builtin printf %s "$__piece" >&"$__hark_fd"; do __hark_wait_for_room || return 1; done
    done
    until builtin printf '\0' >&"$__hark_fd"; do __hark_wait_for_room || return 1; done
  done
}

# With a time of 0, read only says whether something is there.
__hark_has_unread() {
  builtin read -r -t 0 -u "$__hark_fd"
}

__hark_receive() {
  local __seconds=$1
  if builtin read -r -t 0 -u "$__hark_reply_fd"; then __seconds=1; fi
  [[ $__seconds != 0 ]] || return 1
  IFS='' builtin read -r -t "$__seconds" -u "$__hark_reply_fd" __hark_text
}

# Puts a builtin's output in __hark_text. $(...) costs a process, so it is left for when the scratch FIFO will not do.
__hark_collect() {
  if [[ -n $__hark_is_open ]]; then
    while builtin read -r -t 0 -u "$__hark_scratch"; do __hark_read_scratch -d ''; done
    { "$@" && builtin printf '\0'; } >&"$__hark_scratch" &&
      IFS='' builtin read -r -d '' -u "$__hark_scratch" __hark_text && return 0
  fi
  __hark_text=$("$@" && builtin echo .) && __hark_text=${__hark_text:0:-1}
}

# Fails if less is there than the options ask for. With TMOUT set, read would wait that long for the rest.
__hark_read_scratch() {
  builtin read -r ${TMOUT:+-t 0.02} "$@" -u "$__hark_scratch" __hark_text
}

__hark_list_jobs() {
  local __count='\j'
  __hark_text=''
  # The count leaves out a job that has ended, which bash has yet to announce, with its line.
  [[ ${__count@P}${!:-} == 0 ]] || __hark_collect builtin jobs -p
}
