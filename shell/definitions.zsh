# The aliases, functions and variables that go with an event. zsh takes some 10 microseconds to send a variable, so
# only those go that the recorder can have a use for.

# Adds to __fields the aliases and functions that the line refers to, and what those refer to in turn. The names of
# such variables are added to __reached.
__hark_describe() {
  local -A __seen
  local __text=$1 __name __body IFS
  local -a __names __words
  while [[ -n $__text ]]; do
    # Splitting takes linear time; replacing the punctuation would not.
    for IFS in $' \t\n' $' \t\n;&|()<>`"\'\\${}=' $' \t\n;&|()<>`"\'\\${}=/:.,[]#%@*?!+-~^'; do
      __names+=(${=__text})
    done
    __text=
    for __name in ${(u)__names}; do
      (( ${+__seen[$__name]} )) && continue
      __seen[$__name]=1
      if (( ${+aliases[$__name]} )); then __fields+=("alias=$__name=$aliases[$__name]") __text+=" $aliases[$__name]"; fi
      if (( ${+galiases[$__name]} )); then
        __fields+=("global_alias=$__name=$galiases[$__name]") __text+=" $galiases[$__name]"
      fi
      if (( ${+saliases[$__name]} )); then
        __fields+=("suffix_alias=$__name=$saliases[$__name]") __text+=" $saliases[$__name]"
      fi
      if (( ${+functions[$__name]} )); then
        __body=$functions[$__name]
        __fields+=("function=$__name=$__body")
        # Version managers have functions of many pages. Following more than their variables would slow the prompt.
        (( $#__body <= 4000 )) || __words=(${=__body}) __body=${__hark_plain:*__words}
        __text+=" $__body"
      fi
      if (( ${__hark_plain[(Ie)$__name]} )); then
        __reached+=($__name) __text+=" ${${(j: :)${(P)__name}}[1,4000]}"
      fi
    done
    __names=()
  done
}

# Keeps two lists of variables' names, which are slow to make.
__hark_watch_variables() {
  [[ "${(k)parameters}" != "$__hark_sifted" ]] || return 0
  local __names="${(k)parameters}"
  builtin setopt local_options extended_glob no_multibyte
  # Those that may be read. Reading a special one could change it ($RANDOM) or send hidden lines ($history), and
  # powerlevel10k keeps thousands.
  __hark_plain=(${${(k)parameters[(R)(scalar|array|integer)*~*special*]}:#(__*|_p9k*|(|_)POWERLEVEL9K_*)})
  # Those that go with every event, as they may hold a secret or tell what is activated. This sieve is coarse:
  # privacy/masking/names.py and capture/declarations.py decide.
  local __parts='pass|pw|psw|psk|phrase|word|mnemonic|secr|key|auth|cred|jwt|bearer|cookie|sess|salt|pepper|seed|otp'
  __parts+='|hmac|signature|pin|pat|sk|licen|code|login|[tokenTOKEN](#c5)|[secrtSECRT](#c6)|[paswordPASWORD](#c8)'
  __parts+='|_env|_version|nvm_bin|ruby|toolchain|opam_switch|nix_shell'
  __hark_watched=(HOME PATH OLDPWD CDPATH HISTFILE ${(M)__hark_plain:#(#i)*(${~__parts})*})
  __hark_sifted=$__names # Last, since Ctrl-C may come at any point.
}
