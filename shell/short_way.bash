# shellcheck shell=bash disable=SC2034,SC2154
# The start of a plain line in bash. Each statement costs up to 50 microseconds, so a line that cannot change the
# shell, with all else as it was at the last prompt, is sent with few of them.

# In PS0's subshell, with the last status and the command's number. On descriptor 3 it tells the shell eight times the
# line's number in the history. It adds 1 for the long way, and then 2 if the line may set a variable. For a plain line
# it adds 2 if it may be a repeat, and 4 if the next one needs no fork.
__hark_start() {
  local __aliases
  if __hark_take_plain_line -1; then
    __hark_send_variables -px # Prompt code may have exported a secret, as direnv does.
    [[ -n $__hark_is_alone ]] && __hark_suits_trap && __hark_has_no_traps
    __hark_send_plain_line "$2" $(($? ? 0 : 4))
    builtin echo "$__hark_told" >&3
  else
    __hark_start_fully "$@"
  fi
}

# Sets __entry, if the line is plain and fc lists it after the entry that was newest. $1 is fc's name for that entry:
# -1 where fc leaves out the current line, which proves that history took it, and -2 in a trap.
__hark_take_plain_line() {
  # In POSIX mode fc puts no space before a line, and so a hidden one would pass.
  [[ -n $__hark_steady && $__hark_running == 0 && ! -o posix && -s $__hark_data/mode && ! -e $__hark_flag &&
    /proc/$$/fd/$__hark_fd -ef $__hark_fifo && -e /proc/$__hark_recorder/exe ]] &&
    ! builtin read -t 0 -u "$__hark_fd" || return 1
  builtin fc -l -0 "$1" >&"$__hark_scratch"
  builtin mapfile -t -u "$__hark_scratch" __lines
  # Cutting off a prefix or suffix takes quadratic time, which is minutes for a large paste.
  [[ ${#__lines[@]} == 2 && ${#__lines[0]} -lt 2000 && ${#__lines[1]} -lt 2000 &&
    ${__lines[0]} == $((__hark_newest + 1))$'\t '[!\ ]* && ${__lines[1]} == "$__hark_newest"$'\t'* ]] || return 1
  __entry=${__lines[0]#*$'\t '} __earlier=${__lines[1]%"$__entry"}
  __hark_is_plain "$__entry"
}

# Whether the text $1 assigns nothing and names no function. Adds the aliases that it reaches to __aliases.
__hark_is_plain() {
  [[ $1 != *[\`\(\\]* ]] && { [[ $1 != *\$* ]] || ! __hark_runs_variable "$1"; } || return 1
  # Unlike an unquoted variable, read splits without globbing.
  builtin printf '%s\0' "$1" >&"$__hark_scratch"
  IFS=$' \t\n;&|<>"\'${}' builtin read -r -d '' -a __words -u "$__hark_scratch" || return 1
  for __name in "${__words[@]}"; do
    [[ ${__name:=|} != [!-]*=* && -z ${__hark_setters[$__name]-} ]] && ! builtin declare -F -- "$__name" || return 1
    [[ -z ${BASH_ALIASES[$__name]-} ]] || __hark_take_alias "$__name" || return 1
  done
}

__hark_take_alias() {
  [[ ${__aliases[*]} != *"alias=$1="* ]] || return 0
  __aliases[${#__aliases[@]}]="alias=$1=${BASH_ALIASES[$1]}"
  __hark_is_plain "${BASH_ALIASES[$1]}"
}

# $1 is the command's number, and $2 is added to what the shell is told.
__hark_send_plain_line() {
  builtin printf '\0%s' 'hark1 start' "number=$1" "at=$EPOCHREALTIME" "cwd=$PWD" "line=$__entry" "${__aliases[@]}" \
    . '' >&"$__hark_fd"
  # shellcheck disable=SC2059
  builtin printf "$__hark_marker" s "$1" >&0 || __hark_mark s "$1"
  __hark_told=$(((__hark_newest + 1) * 8 + $2 + 2 * (${#__earlier} < ${#__lines[1]})))
}

# Builtins that can change the shell without an equals sign, or that read its history.
builtin declare -gA __hark_setters
for __hark_text in . source eval exec read mapfile readarray printf getopts for select set shopt unset declare typeset \
  readonly export fc fg history trap enable exit logout; do
  __hark_setters[$__hark_text]=1
done
