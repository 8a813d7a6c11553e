# shellcheck shell=bash disable=SC2034,SC2154
# What puts a line on bash's prompt. It is only ever assigned to READLINE_LINE, so nothing in it can act as Enter.

# Once, at the first prompt: by then the start-up file has given other tools their keys.
__hark_bind_keys() {
  [[ -o emacs || -o vi ]] || return 0
  local __keymap __bound __keys=()
  __hark_collect __hark_list_keys
  __bound=$__hark_text
  __hark_read "${INPUTRC:-${HOME-}/.inputrc}"
  [[ $__bound$__hark_text == *'"\C-xf"'* ]] || __keys+=('"\C-xf": hark_fix')
  if __hark_has_setting ctrl_r=always ||
    { [[ $__bound == *'"\C-r"'[,.]* && $__bound != *'"\C-r"'[:\ ]* ]] && __hark_has_setting ctrl_r=on; }; then
    __keys+=('"\C-r": hark_pick')
  fi
  for __keymap in emacs vi-insert vi-command; do
    for __bound in "${__keys[@]}"; do builtin bind -m "$__keymap" -x "$__bound"; done
  done
  # shellcheck disable=SC1091
  [[ ! -r $__hark_config/shell/completion.bash ]] || builtin source "$__hark_config/shell/completion.bash"
}

# `bind -p` would also list the keys of readline's own functions, but takes 5 ms for each keymap.
__hark_list_keys() {
  for __keymap in emacs vi-insert vi-command; do builtin bind -m "$__keymap" -sX; done
  builtin bind -q reverse-search-history || builtin true
}

# For `bind -x`: the remedy for the last failure.
hark_fix() {
  __hark_edit_with fix --print
}

# For `bind -x`: search the history, starting with what has been typed.
hark_pick() {
  __hark_edit_with pick --print -- "${READLINE_LINE:0:200}"
}

__hark_edit_with() {
  local __line
  __line=$("$__hark_python" -E -P -m recorder "$@" </dev/tty) || return 0
  [[ -z $__line ]] || READLINE_LINE=$__line READLINE_POINT=0x7fffffff
}

# For `hark fix` and `hark pick` as commands. $1 has its newlines, tabs and backslashes escaped.
#
# bash lets only a key change the line. So the terminal is asked for its status, and its answer is that key.
__hark_fill() {
  [[ -o emacs || -o vi ]] || return 0
  builtin printf -v __hark_filling %b "$1"
  builtin bind -m emacs -x '"\e[0n": __hark_take_filling'
  builtin bind -m vi-insert -x '"\e[0n": __hark_take_filling'
  (__hark_ask_terminal </dev/tty >/dev/tty 2>/dev/null &)
}

# Not before readline has the terminal, or the answer would be echoed.
__hark_ask_terminal() {
  local __tries
  for ((__tries = 0; __tries < 200; __tries++)); do
    if [[ $(__hark_tool stty -a) == *-icanon* ]]; then
      builtin printf '\033[5n'
      return
    fi
    __hark_tool sleep 0.01
  done
}

__hark_take_filling() {
  [[ -n $READLINE_LINE ]] || READLINE_LINE=$__hark_filling READLINE_POINT=0x7fffffff
  __hark_filling=''
}
