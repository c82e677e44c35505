#!/bin/bash
# Prints what the public headers declare: those that the facades include, and those that were released.
# A test compares that with api.txt. After a change that is meant:
#
#   analysis/api/list_api.sh > analysis/api/api.txt
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../.."

{
  cat analysis/api/released_headers.txt
  sed -n 's/^#include "\(.*\)"/\1/p' analysis/api/heapreel/*.h
} | sort -u | while read -r header; do
  echo "$header"
  ctags-universal --quiet --options=NONE --language-force=C++ --kinds-C++=cefgmpstuv --sort=no --pattern-length-limit=0 \
    -x --_xformat='%a|%K|%s|%N|%t|%S' "$header" |
    awk -F'|' '
      { name = $3 "::" $4 }
      $1 == "private" || $4 ~ /^__anon/ || $3 in hidden { hidden[name]; next }
      {
        sub(/^(-|heapreel)::/, "", name)
        sub(/^[a-z]+:/, "", $5)
        print "  " ($2 == "prototype" ? "function" : $2) " " name ($6 == "-" ? "" : $6) ($5 == "-" ? "" : ": " $5)
      }'
done
