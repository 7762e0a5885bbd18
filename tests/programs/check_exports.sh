#!/usr/bin/env bash
# A shared library exports Sparsor's own names alone, and none of the back end's loops.
# Usage: check_exports.sh LIBRARY...
set -euo pipefail
for library in "$@"; do
  symbols=$(nm --dynamic --defined-only --demangle "$library" | grep -v ' A SPARSOR_')
  grep -q ' sparsor::' <<<"$symbols"
  if grep -v 'sparsor::' <<<"$symbols" ||
    grep -P 'sparsor::detail::(ops|step|N_\w+|backend(?!::require_narrow_blas|::equal))::' <<<"$symbols"; then
    echo "$library exports the symbols above" >&2
    exit 1
  fi
done
