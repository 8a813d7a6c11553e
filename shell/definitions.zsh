# The aliases, functions and variables that go with an event.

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

# Keeps __hark_plain, the variables that may be read, and __hark_watched, those that go with every event.
__hark_watch_variables() {
  [[ "${(k)parameters}" != "$__hark_sifted" ]] || return 0
  local __names="${(k)parameters}"
  builtin setopt local_options extended_glob no_multibyte
  # Reading a special one could change it ($RANDOM) or send hidden lines ($history). powerlevel10k keeps thousands.
  __hark_plain=(${${(k)parameters[(R)(scalar|array|integer)*~*special*]}:#(__*|_p9k*|(|_)POWERLEVEL9K_*)})
  __hark_watched=(${(s: :)__hark_usual_names} ${(M)__hark_plain:#(#i)*(${~__hark_telling_parts})*})
  __hark_sifted=$__names # Last, since Ctrl-C may come at any point.
}
