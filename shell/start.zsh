# The zsh half of start.sh.

__hark_read() {
  __hark_text=
  [[ -r $1 ]] && builtin sysread -s 65536 __hark_text <$1
}

__hark_clock() {
  __hark_now=$EPOCHREALTIME
}

__hark_token() {
  if ! __hark_read /proc/sys/kernel/random/uuid; then
    __hark_text=$(__hark_tool od -An -N16 -tx1 /dev/urandom)
  fi
  __hark_text=${__hark_text//[^0-9a-f]/}
}

__hark_restart() {
  # Only while the start-up files are being read. Later, a restart would lose the user's variables and jobs.
  [[ $ZSH_EVAL_CONTEXT == file* ]] || return
  local __program __environment
  local -a __words
  if __hark_read /proc/$$/cmdline; then
    __program=${${:-/proc/$$/exe}:A}
    __words=("${(@0)${__hark_text%$'\0'}}")
    __environment=$(</proc/$$/environ)
  else
    # The first environment cannot be had, and with it would go what a terminal injected through ZDOTDIR.
    [[ ${funcfiletrace[-2]%/*} == (${ZDOTDIR:-$HOME}|/etc|/etc/zsh) && -z $VSCODE_INJECTION ]] || return
    __program=${${ZSH_ARGZERO#-}:c}
    __words=($ZSH_ARGZERO -i)
    [[ $ZSH_ARGZERO == -* || ! -o login ]] || __words+=(-l)
  fi
  [[ -x $__program && ${__program:t} == *zsh* ]] || return
  builtin exec /bin/sh $__hark_scripts/relay.sh $__hark_python $__hark_packages $__hark_run $__hark_id \
    $__program "${__words[@]}" 7< <(builtin print -rn -- $__environment) 2>&1
}

__hark_arrive() {
  local __hark_loading=1
  __hark_arrived=
  # Whole modules, since plugins take one that is partly loaded for complete.
  builtin zmodload zsh/system zsh/datetime && __hark_locate || return
  __hark_shell=zsh __hark_tty=$TTY
  __hark_begin
  __hark_arrived=1
}
