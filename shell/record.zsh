# The zsh half of common.sh, and how the hook gets called.

# preexec is given the line as history keeps it, and HIST_REDUCE_BLANKS takes the leading space away.
__hark_addhistory() {
  __hark_typed=${1%$'\n'}
}

# Both hooks have the same locals, so that the list of all names changes only when the user's variables do.
__hark_preexec() {
  {
    local -a __fields __reached
    1=${__hark_typed:-${1:-$3}} __hark_typed= __hark_running=$((__hark_number + 1))
    __hark_install
    __hark_read_mode
    # An alias whose text begins with a space hides its line too.
    [[ $aliases[${1%% *}] != ' '* ]] || 1=
    if [[ $__hark_mode != off ]] && { __hark_is_connected || __hark_connect }; then
      __hark_watch_variables
      __hark_announce $__hark_running "$1"
    fi
    __hark_number=$__hark_running
  } 2>/dev/null || builtin true
}

__hark_precmd() {
  {
    builtin set -- $? $pipestatus
    # zsh has printed this mark already, so the recorder must take it off the output.
    local -a __fields=("mark=${(%)${PROMPT_EOL_MARK-%#}}") __reached
    __hark_typed=
    (( ! __hark_is_told )) || __hark_watch_variables
    __hark_finish $@
    __hark_install
  } 2>/dev/null || builtin true
}

# Holding both ends, and without blocking, the shell neither hangs on a full FIFO nor dies of a missing reader.
__hark_open() {
  local __replies=$__hark_run/$__hark_id.replies
  # zsh does not let a redirection take over a descriptor that sysopen made, so these are still ours.
  [[ -z $__hark_fd ]] || exec {__hark_fd}>&- {__hark_reply_fd}>&-
  __hark_fd=
  __hark_tool mkfifo -- $__replies $__hark_fifo
  [[ -p $__hark_fifo && -p $__replies ]] && __hark_open_fifo __hark_reply_fd $__replies &&
    __hark_open_fifo __hark_fd $__hark_fifo
}

__hark_open_fifo() {
  builtin sysopen -rw -o nonblock,cloexec -u $1 $2 && return
  local __opened
  builtin sysopen -rw -o cloexec -u __opened $2 || return
  if __hark_stop_blocking <&$__opened >&$__opened; then
    builtin printf -v $1 %d $__opened
  else
    exec {__opened}>&-
    return 1
  fi
}

__hark_write() {
  builtin setopt local_options no_multibyte
  local __event=${(pj:\0:)@} __name __written
  if (( __hark_is_told )); then
    __event+=$'\0variables=all'
    for __name in $__hark_watched $__reached; do
      __event+=$'\0'variable=$__name=${${(j: :)${(0)${(P)__name}}}[1,16384]}
    done
  fi
  __event+=$'\0.\0'
  until builtin syswrite -c __written -o $__hark_fd -- $__event; do
    __event=${__event:$__written}
    __hark_wait_for_room || return
  done
}

__hark_has_unread() {
  builtin zselect -t 0 -a __hark_ready -r $__hark_fd
}

__hark_receive() {
  if [[ -z $__hark_received ]]; then
    builtin sysread -t $1 -i $__hark_reply_fd __hark_received || return 1
  fi
  __hark_text=${__hark_received%%$'\n'*}
  __hark_received=${__hark_received:$((${#__hark_text} + 1))}
}

__hark_list_jobs() {
  __hark_text=${(j: :)${(@)${(@v)jobstates#*:*:}%%=*}}
}

# First after a command and last before it, so that what other hooks print is not taken for its output.
# Each call mends what a later line of the start-up file, or a plugin, has overwritten.
__hark_install() {
  [[ $precmd_functions[1] == __hark_precmd ]] || precmd_functions=(__hark_precmd ${precmd_functions:#__hark_precmd})
  [[ $preexec_functions[-1] == __hark_preexec ]] ||
    preexec_functions=(${preexec_functions:#__hark_preexec} __hark_preexec)
  (( $zshaddhistory_functions[(Ie)__hark_addhistory] )) || zshaddhistory_functions+=(__hark_addhistory)
}

__hark_toggle_widget() {
  builtin zle -I
  hark_toggle
  builtin zle reset-prompt
}

# powerlevel10k calls this for the segment `hark`.
prompt_hark() {
  local __colour=244 __text
  [[ $HARK_MODE != recording ]] || __colour=160
  __text=$(hark_segment)
  p10k segment -f $__colour -t "${__text//\%/%%}"
}

# The rest of the start-up file may have set all three lists of hooks anew.
__hark_first_prompt() {
  builtin unset HARK_STARTING
  __hark_install
  __hark_bind_keys
}

__hark_load() {
  __hark_received= __hark_typed= __hark_ready=() __hark_plain=()
  builtin typeset -gH __hark_sifted __hark_plain # Too long for `set` to show.
  __hark_install
  builtin sched +0 __hark_first_prompt
  builtin zle -N hark-toggle __hark_toggle_widget
}
