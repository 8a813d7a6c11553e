# shellcheck shell=bash disable=SC2034,SC2154
# The bash half of common.sh, and the start of a command.

# Holding both ends, and without blocking, the shell neither hangs on a full FIFO nor dies of a missing reader.
__hark_open() {
  local __base=$__hark_run/$__hark_id __old
  for __old in "$__hark_fd" "$__hark_scratch" "$__hark_reply_fd"; do
    [[ -z $__old || ! -p /dev/fd/$__old ]] || exec {__old}>&-
  done
  __hark_informed='' __hark_fd='' __hark_scratch='' __hark_reply_fd=''
  [[ -p $__hark_fifo && -p $__base.scratch && -p $__base.replies ]] ||
    __hark_tool mkfifo -- "$__base".{scratch,replies} "$__hark_fifo"
  [[ -p $__hark_fifo && -p $__base.scratch && -p $__base.replies ]] || return 1
  local __events=${__hark_handed%:*} __scratch=${__hark_handed#*:}
  # shellcheck disable=SC2094,SC2261
  __hark_keep __hark_reply_fd "$__base.replies" 0<>"$__base.replies" 0</dev/null || return 1
  # shellcheck disable=SC2094,SC2261
  if __hark_is_on "$__events" "$__hark_fifo" && __hark_is_on "$__scratch" "$__base.scratch"; then
    __hark_keep __events "$__hark_fifo" 0<&"$__events" 0</dev/null &&
      __hark_keep __scratch "$__base.scratch" 0<&"$__scratch" 0</dev/null
  else
    __hark_keep __events "$__hark_fifo" 0<>"$__hark_fifo" 0</dev/null &&
      __hark_keep __scratch "$__base.scratch" 0<>"$__base.scratch" 0</dev/null &&
      __hark_stop_blocking <&"$__events" >&"$__scratch"
  fi || return 1
  __hark_fd=$__events __hark_scratch=$__scratch
}

# The relay's descriptors are non-blocking already, but the programs that the start-up file runs would inherit them.
__hark_take_over() {
  [[ -n $__hark_handed ]] || return 0
  [[ $__hark_mode == off ]] || __hark_connect
  local __handed
  for __handed in ${__hark_handed/:/ }; do
    [[ ! -p /dev/fd/$__handed ]] || exec {__handed}>&-
  done
  __hark_handed=''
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

__hark_write() {
  builtin printf '%s\0' "$@" >&"$__hark_fd"
}

# With a time of 0, read only says whether something is there.
__hark_has_unread() {
  builtin read -r -t 0 -u "$__hark_fd"
}

__hark_receive() {
  [[ $1 != 0 ]] || builtin read -r -t 0 -u "$__hark_reply_fd" || return 1
  IFS='' builtin read -r -t 0.025 -u "$__hark_reply_fd" __hark_text
}

# Puts a builtin's output in __hark_text. $(...) would cost a process, and a here-string makes a file.
__hark_collect() {
  __hark_text=''
  [[ -n $__hark_scratch ]] && __hark_is_on "$__hark_scratch" "$__hark_run/$__hark_id.scratch" || return 1
  while builtin read -r -t 0 -u "$__hark_scratch"; do builtin read -r -d '' -u "$__hark_scratch" __hark_text; done
  {
    "$@"
    builtin printf '\0'
  } >&"$__hark_scratch"
  IFS='' builtin read -r -d '' -u "$__hark_scratch" __hark_text
}

# Adds to __fields the aliases and functions that the line refers to, and what those refer to in turn.
__hark_describe() {
  local -A __seen=()
  local __text=$1 __name __names
  while [[ -n $__text ]]; do
    # Splitting takes linear time; replacing the punctuation would not.
    # shellcheck disable=SC2206,SC2141
    IFS=$' \t\n;&|()<>`"\'\\${}=' __names=($__text)
    IFS=$' \t\n' __text=''
    for __name in "${__names[@]}"; do
      [[ -n $__name && -z ${__seen[$__name]-} ]] || continue
      __seen[$__name]=1
      if [[ -n ${BASH_ALIASES[$__name]-} ]]; then
        __fields+=("alias=$__name=${BASH_ALIASES[$__name]}") __text+=" ${BASH_ALIASES[$__name]}"
      fi
      if builtin declare -F -- "$__name" && __hark_collect builtin declare -f -- "$__name"; then
        __fields+=("function=$__name=$__hark_text")
        # Version managers have functions of many pages. Following all that they call would slow the prompt.
        ((${#__hark_text} > 4000)) || __text+=" $__hark_text"
      fi
    done
  done
}

# As an event of their own, since no builtin can put them in a variable. $1 is -p for all, -px for the exported.
__hark_send_variables() {
  {
    builtin printf '\0hark1 variables\0scope=%s\0declared=' "$1" && builtin declare "$1" && builtin printf '\0.\0'
  } >&"$__hark_fd"
}

# All of them fill kilobytes, so they are sent only after a change, or to a recorder that does not have them yet.
__hark_refresh_variables() {
  local __reader=next
  if __hark_recorder_is_up; then __reader=this; fi
  __reader+=":$__hark_recorder:${PWD-}"
  [[ $__hark_informed != "$__reader" ]] || return 0
  __hark_informed=''
  [[ $__hark_mode == recording ]] && __hark_is_connected && __hark_send_variables -p && __hark_informed=$__reader
}

__hark_list_jobs() {
  __hark_text=''
  # The count leaves out a job that has ended, which bash has yet to announce, with its line.
  [[ ${__hark_job_count@P}${!:-} == 0 ]] || __hark_collect builtin jobs -p
  __fields[${#__fields[@]}]=newest_job=${!:-}
  __fields[${#__fields[@]}]=jobs=$__hark_text
}

# The long way of __hark_start, which says what it tells.
__hark_start_fully() {
  builtin set +e +k +u -f
  builtin trap - DEBUG ERR RETURN
  builtin shopt -u nocasematch
  local IFS=$' \t\n' __fields=() __number=0 __entry='' __told=3
  __hark_clock
  if ((__hark_running)); then # Pasted lines run without a prompt between them.
    __hark_mark e "$__hark_running"
    __hark_list_jobs
    __hark_informed=''
    __hark_refresh_variables
    __hark_send end "number=$__hark_running" "status=$1" "at=$__hark_now" "cwd=$PWD" "${__fields[@]}"
    __fields=() __hark_ended=$__hark_now
  fi
  __hark_ask_for_repair
  __hark_noticed=1 # Any other notice is for the prompt, where it is remembered.
  __hark_read_mode
  if [[ $__hark_mode == off ]]; then
    builtin echo 3 >&3
    return 0
  elif __hark_is_connected; then
    __hark_wake_recorder 3>&-
  else
    # What this subshell opens closes with it, so a launcher must hold the FIFO.
    __hark_connect && __hark_launch 3>&-
  fi
  if __hark_peek_typed; then __told=$((__number * 8 + 3)); else __entry=''; fi
  if [[ $__hark_mode == incognito ]]; then
    __fields=('incognito=1') __entry=''
  elif [[ $__entry == [^\ ]* ]]; then
    __hark_describe "$__entry"
    __hark_may_set_variables "$__entry ${__fields[*]}" || ((__told -= 2))
    __hark_refresh_variables
    ! __hark_is_connected || __hark_send_variables -px
    __fields+=("line=$__entry")
  fi
  ((__hark_number)) || __fields+=('first=1')
  ((__hark_is_late == 0)) || __fields+=('late=1')
  __hark_list_jobs
  __hark_clock
  __hark_send start "number=$2" "at=$__hark_now" "cwd=$PWD" "${__fields[@]}"
  [[ $__entry != [^\ ]* ]] || __hark_mark s "$2"
  builtin echo "$__told" >&3
}

# At the prompt, for a command that PS0 could not announce.
__hark_start_late() {
  local __count='\#'
  ((${__count@P} > __hark_late_number)) && (__hark_start_fully 0 "${__count@P}" 3>&1) && __hark_running=${__count@P}
}
