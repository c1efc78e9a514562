#!/usr/bin/env bash
# Lists the commands of one release of pcsweep, and their aliases, each with its
# flags. A flag that takes a value ends in "=".
#
# Usage: commands.sh PCSWEEP >commands-COMMIT.txt
set -euo pipefail
pcsweep=$1

# In a help text, one space follows a flag that takes a value, and several follow a switch.
flags() {
  sed -nE -e 's/^ +(-[a-zA-Z]), (--[a-z-]+) [^ ].*/\1= \2=/p' -e 's/^ +(-[a-zA-Z]), (--[a-z-]+)  .*/\1 \2/p' \
    -e 's/^ +(--[a-z-]+) [^ ].*/\1=/p' -e 's/^ +(--[a-z-]+)  .*/\1/p' | paste -sd ' '
}

list() {
  local help own word
  help=$("$pcsweep" "$@" --help)
  own=$(sed -n '/^Flags:/,$p' <<<"$help" | flags)
  echo "pcsweep${*:+ $*}: $own"
  for word in $(sed -n '/^Aliases:/{n;s/^[^,]*,//;s/,//g;p}' <<<"$help"); do
    echo "pcsweep" "${@:1:$#-1}" "$word: $own"
  done
  if grep -qF '[command] --help' <<<"$help"; then
    for word in $("$pcsweep" __completeNoDesc "$@" "" 2>/dev/null | grep -v '^:'); do
      list "$@" "$word"
    done
  fi
}

list
