# shellcheck shell=bash disable=SC2016,SC2034,SC2086,SC2141,SC2154
# The aliases, functions and variables that go with an event.

# Adds to __fields those that the line refers to, and what those refer to in turn. BASH_ALIASES is avoided, since bash
# copies every alias each time that it is read.
__hark_describe() {
  local __text=$1 __seen=' ' __word __name __value
  while [[ -n $__text ]]; do
    # Splitting takes linear time; replacing the punctuation would not.
    IFS=$' \t\n;&|()<>`"\'\\${}='
    builtin set -- $__text
    IFS=$' \t\n' __text=''
    for __word; do
      [[ $__seen != *" $__word "* ]] || continue
      # Only a plain name is tried as a variable's, since bash would evaluate a subscript.
      __name=${__word#[#!]} __name="${__name%%[^A-Za-z0-9_]*}[*]"
      if [[ $__name == [A-Za-z_]* && -n ${!__name+set} ]]; then
        __value=${!__name} __seen+="$__word "
        __fields+=("variable=${__name:0:-3}=${__value:0:16384}") __text+=" ${__value:0:4000}"
      fi
      builtin alias -- "$__word" || builtin declare -F -- "$__word" || continue
      __seen+="$__word "
      __hark_describe_name "$__word"
    done
  done
}

# Adds the definitions to __text too.
__hark_describe_name() {
  if builtin alias -- "$1" && __hark_collect builtin alias -- "$1"; then
    builtin eval "__hark_text=${__hark_text#*=}"
    __fields+=("alias=$1=$__hark_text") __text+=" $__hark_text"
  fi
  builtin declare -F -- "$1" && __hark_collect builtin declare -f -- "$1" || return 0
  __fields+=("function=$1=$__hark_text")
  # Version managers have functions of many pages. Following more than their variables would slow the prompt.
  if ((${#__hark_text} > 4000)); then
    local IFS='$'
    builtin set -- $__hark_text
    builtin set -- "${@#[\{]}"
    __hark_text=${*%%[^A-Za-z0-9_]*}
  fi
  __text+=" $__hark_text"
}

# Keeps __hark_watched, which eval makes into the fields of the variables that go with every event. `declare -p` would
# be as quick, but it cannot leave out or cut a large one.
__hark_watch_variables() {
  # From a FIFO, read takes a known length in one call, and anything else byte by byte.
  [[ -n $__hark_sifted ]] && __hark_list_variables >&"$__hark_scratch" &&
    __hark_read_scratch -N "${#__hark_sifted}" && [[ $__hark_text == "$__hark_sifted" ]] && return 0
  __hark_collect __hark_list_variables || return 1
  [[ $__hark_text != "$__hark_sifted" ]] || return 0 # Unchanged, but too long for the FIFO.
  local LC_ALL=C __name __watched='' __pattern="${__hark_usual_names// /|}|*${__hark_telling_parts//|/*|*}*"
  __pattern=${__pattern,,}
  for __name in $__hark_text; do
    # A long value is cut, and an array after 256 elements.
    [[ ${__name,,} != @($__pattern) ]] ||
      __watched+=" \"variable=$__name=\${${__name}[*]:0:\${#${__name}[*]} > 1 ? 256 : 16384}\""
  done
  __hark_watched=$__watched __hark_sifted=$__hark_text
}

__hark_list_variables() {
  builtin compgen -v -X '__*' && builtin printf .
}
