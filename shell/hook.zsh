# hark's hook for zsh. `hark init zsh` prints the lines that load it.

if [[ $ZSH_VERSION == [0-4].* || $ZSH_VERSION. == 5.[0-7][!0-9]* ]]; then
  \builtin print -ru2 -- "hark is not recording: it needs zsh 5.8 or newer, and this is $ZSH_VERSION"
elif [[ ! -o restricted && -z ${ZSH_EXECUTION_STRING+set}${ZSH_SCRIPT+set} ]]; then
  # Functions that are defined this way always run with these options, whatever the user's are.
  \builtin emulate -R zsh +o aliases -c \
    'builtin source $__hark_scripts/start.sh; builtin source $__hark_scripts/start.zsh'
  __hark_note_streams
  if __hark_arrive 2>/dev/null; then
    \builtin emulate -R zsh +o aliases -c \
      'for __hark_text in common.sh record.zsh definitions.zsh keys.zsh; builtin . $__hark_scripts/$__hark_text'
    __hark_load 2>/dev/null || \builtin true
  fi
fi
