# shellcheck shell=bash disable=SC1091,SC2034,SC2154
# hark's hook for bash. `hark init bash` prints the lines that load it. This file must parse in macOS's bash 3.2.

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
  \builtin echo "hark is not recording: it needs bash 4.4 or newer, and this is $BASH_VERSION;" \
    "install a newer one, or use zsh" >&2
elif [[ -z ${BASH_EXECUTION_STRING+set} && $- != *r* ]]; then
  # Aliases would be expanded within the functions, and `set -a` would export them.
  __hark_options=:$BASHOPTS:$SHELLOPTS:
  \builtin shopt -u expand_aliases
  \builtin set +a +k
  \builtin export -n __hark_options __hark_python __hark_packages __hark_scripts __hark_data __hark_config
  \builtin source "$__hark_scripts/start.sh"
  \builtin source "$__hark_scripts/start.bash"
  __hark_note_streams
  if __hark_arrive 2>/dev/null; then
    \builtin source "$__hark_scripts/common.sh"
    \builtin source "$__hark_scripts/history.bash"
    \builtin source "$__hark_scripts/record.bash"
    \builtin source "$__hark_scripts/definitions.bash"
    \builtin source "$__hark_scripts/keys.bash"
    \builtin source "$__hark_scripts/prompt.bash"
    __hark_load 2>/dev/null || \builtin true
  fi
  [[ $__hark_options != *:allexport:* ]] || \builtin set -a
  [[ $__hark_options != *:keyword:* ]] || \builtin set -k
  [[ $__hark_options != *:expand_aliases:* ]] || \builtin shopt -s expand_aliases
fi
