# shellcheck shell=bash disable=SC2034,SC2154
# bash tells the typed line only through its history, which may not have kept it.

# Sets __number and __entry from the newest entry of the history.
__hark_peek() {
  __number=0 __entry=''
  [[ -n $__hark_is_open ]] && HISTTIMEFORMAT='' __hark_collect builtin history 1 || return 1
  __hark_text=${__hark_text#"${__hark_text%%[0-9]*}"}
  __number=${__hark_text%%[^0-9]*}
  __entry=${__hark_text:${#__number}+2:${#__hark_text}>${#__number}+2?-1:0}
  : "${__number:=0}"
  __hark_has_fixed_times || return 0
  local __time __start
  builtin printf -v __time "%($HISTTIMEFORMAT)T" -1
  __start=${__entry:0:${#__time}} __entry=${__entry:${#__time}}
  [[ ${__start//[0-9]/0} == "${__time//[0-9]/0}" ]]
}

# A read-only HISTTIMEFORMAT cannot be set aside, so each entry comes with its time in front.
__hark_has_fixed_times() {
  [[ -n ${HISTTIMEFORMAT-} && ${HISTTIMEFORMAT@a} == *r* ]]
}

# In PS0's subshell. Fails unless the newest entry is the line that is about to run.
__hark_peek_typed() {
  [[ -o history || ${SHELLOPTS-} == *history* ]] && __hark_peek || return 1
  local __typed=$__entry __typed_number=$__number
  # `history -p` takes the current line off the list, if it was put there whole. This is the subshell's copy.
  local HISTFILE # Only here, since the event that follows names the file.
  builtin unset HISTFILE
  builtin set -o history
  builtin history -p ''
  __hark_peek
  local __left=$__number
  __entry=$__typed __number=$__typed_number
  ((__left == __number - 1)) || __hark_is_new_and_joined
}

# Of a command of several lines, only the count tells. But a pasted comment or `!x:p` raises that too, and then a hidden
# line's output would be stored under the wrong entry.
__hark_is_new_and_joined() {
  [[ $__entry != \#* ]] || return 1
  ((__hark_running || __hark_is_late || __hark_lines_read > __hark_line_number + 1)) || return 1
  # Where prompt code reads other shells' lines in, the count means something only if it was taken after that.
  ((__hark_has_arrays)) || [[ ${PROMPT_COMMAND-} != *history\ -[nr]* ]] || return 1
  ((__number == (__hark_running ? __hark_typed_number : __hark_newest) + 1)) || return 1
  [[ $__entry == *[\;\|\&$'\n\t']* || $__entry == *'  '* ]] && return 0
  # A line that a backslash continued bears no mark. Unlike one that was recalled, it is seldom in the list already.
  local __earlier
  __earlier=$(builtin history)
  [[ ${__earlier%"$__entry"*} != *"$__entry"* ]]
}

# With ignoredups a repeat looks like a line hidden by a leading space, yet a repeat is how a fix is verified.
# So bash is made to keep repeats, and they are taken out here, before the user's prompt code can see them.
__hark_settle_history() {
  local __number __entry __line_number=$__hark_line_number
  __hark_peek
  if [[ ${FUNCNAME[-1]} == __hark_prompt ]]; then __line_number=${BASH_LINENO[-1]}; fi
  if [[ -n $__hark_lifted ]]; then
    __hark_apply HISTCONTROL "${HISTCONTROL-}"
    __hark_apply HISTIGNORE "${HISTIGNORE-}"
    # bash compares only the first line of a longer command, which therefore never counts as a repeat.
    ((__line_number > __hark_line_number + 1)) ||
      ((__number != __hark_newest + 1 && __number != __hark_typed_number)) || __hark_drop_repeat
  fi
  __hark_newest=$__number __hark_line_number=$__line_number __hark_lifted=''
  if __hark_has_fixed_times || [[ -n ${BLE_VERSION-} ]]; then return 0; fi
  # These would see or save the repeat before it can be taken out.
  case $__hark_mode:" ${__entry//[;&|]/ } " in
    off:* | *' history '* | *' fc '* | *' exit '* | *' logout '* | *' exec '*) ;;
    *) __hark_keep_repeats ;;
  esac
}

__hark_keep_repeats() {
  local __rules=${HISTCONTROL-} __patterns=:${HISTIGNORE-}:
  if [[ $__rules == *dups* || $__rules == *ignoreboth* ]]; then
    __hark_lifted=$__rules
    if [[ $__rules == *ignore[sb]* ]]; then __hark_apply HISTCONTROL ignorespace; else __hark_apply HISTCONTROL ''; fi
  fi
  if [[ $__patterns == *:\&:* ]]; then
    __hark_lifted+=:ignoredups __patterns=${__patterns//:\&:/:}
    __patterns=${__patterns#:}
    __hark_apply HISTIGNORE "${__patterns%:}"
  fi
}

__hark_drop_repeat() {
  ((__number)) || return 0
  if [[ $__hark_lifted == *ignoredups* || $__hark_lifted == *ignoreboth* ]]; then
    local __pair
    builtin printf -v __pair '%5d  %s\n' $((__number - 1)) "$__entry" "$__number" "$__entry"
    if HISTTIMEFORMAT='' __hark_collect builtin history 2 && [[ $__hark_text == "$__pair" ]]; then
      builtin history -d $((__number--))
      return 0
    fi
  fi
  if [[ $__hark_lifted == *erasedups* ]]; then
    builtin history -d "$__number"
    builtin history -s -- "$__entry"
    __hark_peek
  fi
}

# Makes bash act as if the variable $1 were $2, while it keeps its value: bash rereads these variables when they are
# assigned, but not when printf sets them through a reference.
__hark_apply() {
  [[ -n ${!1-} ]] || return 0
  local -n __reference=$1
  local __value=$__reference
  [[ ${__reference@a} != *r* ]] || return 0
  builtin printf -v "$1" %s "$2"
  builtin printf -v __reference %s "$__value"
}

# readline's own Ctrl-X Ctrl-E, or v in vi mode, runs the edited line without PS0 or PROMPT_COMMAND. So where a key
# still has that meaning, it edits the line and then presses Enter.
__hark_take_editor_keys() {
  [[ -o emacs || -o vi ]] || return 0
  __hark_take_editor_key emacs '\C-x\C-e' edit-and-execute-command
  __hark_take_editor_key vi-command v vi-edit-and-execute-command
}

__hark_take_editor_key() {
  __hark_collect builtin bind -m "$1" -q "$3" && [[ $__hark_text == *"\"$2\""* ]] || return 0
  builtin bind -m "$1" -x '"\C-x\C-^e": __hark_edit_line'
  builtin bind -m "$1" '"\C-x\C-^a": accept-line'
  builtin bind -m "$1" "\"$2\": \"\\C-x\\C-^e\\C-x\\C-^a\""
}

__hark_edit_line() {
  local __file __editor=${VISUAL:-${EDITOR:-$(builtin type -P editor emacs vi)}} __line=$READLINE_LINE
  READLINE_LINE=''
  __file=$(__hark_tool mktemp "${TMPDIR:-/tmp}/bash-fc.XXXXXX") || return 0
  builtin printf '%s\n' "$__line" >|"$__file"
  if builtin eval "${__editor%%$'\n'*} \"\$__file\"" && __hark_read "$__file"; then
    READLINE_LINE=${__hark_text%$'\n'} # In a key binding, $(<file) would make bash 5.2 misread the next line.
  fi
  __hark_tool rm -f -- "$__file"
}
