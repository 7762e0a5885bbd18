#!/usr/bin/env bash
# A shared library exports Sparsor's own names alone, and none of the back end's loops.
# Usage: check_exports.sh LIBRARY...
set -euo pipefail
for library in "$@"; do
  # Mangled, since nm cannot read all of Clang's names.
  symbols=$(nm --dynamic --defined-only "$library" | grep -v ' A SPARSOR_')
  if grep -Pv ' _Z[A-Z]+7sparsor' <<<"$symbols" ||
    grep -P '7sparsor6detail(3ops|4step|\d+N_|7backend(?!19require_narrow_blas|5equal))' <<<"$symbols"; then
    echo "$library exports the symbols above" >&2
    exit 1
  fi
done
