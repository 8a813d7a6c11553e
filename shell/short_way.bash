# shellcheck shell=bash disable=SC2034,SC2154
# The start of a plain line in bash. Each statement after a fork costs some 50 microseconds, so a line that cannot
# change the shell, with all else as it was at the last prompt, is sent with few of them.

# In PS0's subshell, with the last status and the command's number. On descriptor 3 it tells the shell four times the
# line's number in the history, plus 0 if it is plain, 2 if it is plain and may be a repeat, 1 if it took the long way,
# or 3 if it may also set a variable.
__hark_start() {
  # shellcheck disable=SC2059
  if [[ -n $__hark_steady && $__hark_running == 0 && -s $__hark_data/mode && ! -e $__hark_flag &&
    /proc/$$/fd/$__hark_fd -ef $__hark_fifo && -e /proc/$__hark_recorder/exe ]] &&
    ! builtin read -t 0 -u "$__hark_fd" && __hark_take_plain_line; then
    [[ -n $__hark_is_alone ]] || __hark_send_variables -px
    builtin printf '\0%s' 'hark1 start' "number=$2" "at=$EPOCHREALTIME" "cwd=$PWD" "line=$__entry" \
      "${__hark_aliases[@]}" . '' >&"$__hark_fd"
    builtin printf "$__hark_marker" s "$2" >&0 || __hark_mark s "$2"
    builtin echo $((__hark_newest * 4 + 4 + 2 * (${#__earlier} < ${#__lines[1]}))) >&3
  else
    __hark_start_fully "$@"
  fi
}

# Sets __entry, if the line is new in the history and plain.
__hark_take_plain_line() {
  # These are two entries only if history took the current line.
  builtin fc -l -0 -1 >&"$__hark_scratch"
  builtin mapfile -t -u "$__hark_scratch" __lines
  # Cutting off a prefix or suffix takes quadratic time, which is minutes for a large paste.
  [[ ${#__lines[@]} == 2 && ${#__lines} -lt 2000 && ${#__lines[1]} -lt 2000 &&
    ${__lines[0]} == $((__hark_newest + 1))$'\t '[!\ ]* && ${__lines[1]} == "$__hark_newest"$'\t'* ]] || return
  __entry=${__lines#*$'\t '} __earlier=${__lines[1]%"$__entry"} IFS=$' \t\n;&|<>"\'${}'
  builtin set -f
  __hark_is_plain "$__entry"
}

# Whether the text $1 assigns nothing and names no function. Adds the aliases that it reaches to __hark_aliases.
__hark_is_plain() {
  [[ $1 != *[\`\(\\]* ]] || return
  for __name in $1; do
    [[ ${__name:=|} != [!-]*=* && -z ${__hark_setters[$__name]-} ]] && ! builtin declare -F -- "$__name" || return
    [[ -z ${BASH_ALIASES[$__name]-} ]] || __hark_take_alias "$__name" || return
  done
}

__hark_take_alias() {
  [[ ${__hark_aliases[*]} != *"alias=$1="* ]] || return 0
  __hark_aliases[${#__hark_aliases[@]}]="alias=$1=${BASH_ALIASES[$1]}"
  __hark_is_plain "${BASH_ALIASES[$1]}"
}

# Builtins that can change the shell without an equals sign, or that read its history.
builtin declare -gA __hark_setters
for __hark_text in . source eval exec read mapfile readarray printf getopts for select set shopt unset declare fc fg \
  history trap export bind exit logout; do
  __hark_setters[$__hark_text]=1
done

# Whether no prompt code, trap or key binding of the user's could export a secret between two commands, as direnv does.
__hark_runs_alone() {
  [[ $PROMPT_COMMAND${#PROMPT_COMMAND[@]} == "$__hark_first"2 ]] && __hark_collect __hark_list_handlers &&
    [[ $__hark_text != *[!\']\'\ SIG* && $__hark_text != *\"* ]]
}

__hark_list_handlers() {
  builtin trap
  if [[ -o emacs || -o vi ]]; then builtin bind -X; fi
}
