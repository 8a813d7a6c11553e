# shellcheck shell=bash disable=SC2034,SC2154
# The bash half of start.sh.

__hark_read() {
  __hark_text=''
  [[ -r $1 ]] || return 1
  IFS='' builtin read -r -d '' __hark_text <"$1" || [[ -n $__hark_text ]]
}

__hark_clock() {
  __hark_now=${EPOCHREALTIME-}
  __hark_seconds=${__hark_now%%[^0-9]*} # The decimal mark is the locale's.
  [[ -z $__hark_now ]] || return 0
  # Before 5.0, bash has whole seconds only. The uptime in hundredths says where in the second it is.
  __hark_read /proc/uptime
  builtin printf -v __hark_seconds '%(%s)T' -1
  __hark_text=${__hark_text%% *}
  __hark_now=$__hark_seconds.@${__hark_text/./}
}

__hark_restart() {
  # Only while the start-up files are being read. Later, a restart would lose the user's variables and jobs.
  [[ ${BASH_LINENO[-1]} == 0 && -f ${BASH_SOURCE[-1]} && ${BASH_SOURCE[-1]} != /dev/* ]] || return
  local __program=$BASH __words=() __environment=() __word __previous=--rcfile
  if builtin mapfile -t -d '' __words </proc/$$/cmdline; then
    builtin mapfile -t -d '' __environment </proc/$$/environ
    for __program in "$BASH" "${SHELL-}" /bin/bash /usr/bin/bash ''; do
      [[ ! $__program -ef /proc/$$/exe ]] || break
    done
    for __word in "${__words[@]}"; do
      case $__previous:$__word in --rcfile:* | --init-file:* | [-+][oO]:* | *:[-+]*) ;; *) return ;; esac
      __previous=$__word
    done
  else
    # The first arguments cannot be had, and with them would go a file that an IDE injected.
    [[ ${BASH_SOURCE[-1]} == "$HOME"/.*profile || ${BASH_SOURCE[-1]} == "$HOME"/.bash* ]] || return
    __words=("$0" -i) __environment=("SHLVL=$((SHLVL - 1))")
    if [[ $0 != -* ]] && builtin shopt -q login_shell; then __words+=(-l); fi
  fi
  [[ -x $__program ]] || return
  builtin set -- "$__hark_python" "$__hark_packages" "$__hark_run" "$__hark_id" "$__program" "${__words[@]}"
  # Before 5.1, POSIX mode cannot even parse a process substitution. Leaving it turns aliases on.
  builtin set +o posix && builtin shopt -u expand_aliases
  # shellcheck disable=SC2016
  builtin eval 'command exec /bin/sh "$__hark_scripts/relay.sh" <(builtin printf "%s\0" "${__environment[@]}") "$@"'
}

# A read-only variable cannot be made local, whether or not it has a value.
__hark_has_variables_to_write() {
  local PROMPT_COMMAND PS0 IFS
}

__hark_arrive() {
  local __hark_loading=1 IFS=$' \t\n' __name='\l'
  __hark_locate || return
  if ! __hark_has_variables_to_write; then
    [[ ! -s $__hark_data/mode ]] ||
      __hark_show "hark is not recording: PROMPT_COMMAND, PS0 or IFS is read-only in this shell"
    return 1
  fi
  __hark_shell=bash __hark_tty=/dev/${__name@P}
  __hark_is_on 0 "$__hark_tty" || __hark_tty=/dev/pts/${__name@P}
  __hark_is_on 0 "$__hark_tty" || __hark_tty=''
  if [[ ${__hark_id-} != $$-* ]]; then
    __hark_none=() __hark_if_due=([1]=/dev/null) __hark_newest=-1 __hark_line_number=0 __hark_lifted=''
    __hark_typed_number=0 __hark_scratch='' __hark_prompt_number=0 __hark_is_late=0 __hark_flags=''
  fi
  # An upgrade may bring another text for PS0.
  [[ -z ${PS0-} || -z ${__hark_before-} ]] || PS0=${PS0//"$__hark_before"/}
  __hark_begin
  return 0
}
