# shellcheck shell=bash disable=SC2016,SC2034,SC2154
# Starting a line without PS0's subshell, whose fork is half of what a prompt costs.
#
# bash holds back the trap of a signal that comes at the prompt, and runs it just before the line. So the prompt sets
# a trap, and asks the relay for SIGURG with the next key. Any other code that runs meanwhile, such as a completion,
# springs the trap early, and PS0 forks as usual.
#
# In a trap, a bare `return` gives the status from before it. So whatever is called from here names its status.

# Leads PS1 while the trap is set. `!x:p` adds to the history and prompts again, and nothing else tells of that.
__hark_counter='${__hark_none[++__hark_prompts]-}'

# A key's signal must not interrupt prompt code of the user's. Without readline, bash would run the trap at once, and
# over the line that it is reading.
__hark_suits_trap() {
  [[ $PROMPT_COMMAND${#PROMPT_COMMAND[@]} == "$__hark_first"2 && $__hark_capture == output && $- != *[vx]* &&
    (-o emacs || -o vi) && -n ${PS1-} && ${PS1@a} != *r* && -n ${EPOCHREALTIME-} && -n ${__hark_trusts_relay-} ]]
}

# In PS0's subshell, the only place where a function can see a DEBUG trap. That would fire for ours, and one for
# WINCH runs at the prompt.
__hark_has_no_traps() {
  __hark_collect builtin trap -p DEBUG URG WINCH && [[ -z $__hark_text ]]
}

# Its marker also ends the output of command $1.
__hark_set_trap() {
  # A line that comes within 5 ms may have crossed the request, so PS0 still forks for it.
  __hark_running=0 __hark_prompts=0 __hark_trap_from=$((${EPOCHREALTIME::-7}${EPOCHREALTIME: -6} + 5000))
  PS1=$__hark_counter$PS1
  # Words alone: a completion may spring it within an unfinished `case` or `[[`, whose rules the parser then applies.
  builtin trap '__hark_spring "$_"' URG
  # shellcheck disable=SC2059
  builtin printf "$__hark_marker" k "$1" >&0 || __hark_mark k "$1"
  # For a line that was typed ahead, no key will come.
  ! builtin read -t 0 || __hark_spring
}

# No code has run since the prompt, so the variables are as they were, and only a typed line has entered the history.
__hark_spring() {
  builtin trap - URG
  __hark_trap_from='' PS1=${PS1//"$__hark_counter"/}
  ((__hark_running && !__hark_told)) || return 0
  local __hark_running=0 __lines __entry __earlier __words __name __aliases
  if ((__hark_prompts == 1 && __hark_lines_read == __hark_line_number + 1)) && __hark_take_plain_line -2; then
    __hark_send_plain_line "$__hark_number" 4
  else
    __hark_told=$({ __hark_start_fully 0 "$__hark_number"; } 3>&1 >/dev/null) || __hark_told=0
  fi
} &>/dev/null

# At a prompt. If a line has run without the signal, it is recorded without output, and this shell forks from now on.
__hark_clear_trap() {
  [[ -n $__hark_trap_from ]] || return 0
  if ((__hark_running && !__hark_told)); then
    __hark_steady='' __hark_is_late=1
    ((__hark_result == 130)) || __hark_trusts_relay='' # Ctrl-C can cut the trap short.
  fi
  __hark_spring
}
