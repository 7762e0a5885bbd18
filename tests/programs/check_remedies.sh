#!/usr/bin/env bash
# Each line of the list is "CODE => REMEDY". The code must be refused, briefly and with those words.
# Usage: check_remedies.sh LIST COMPILER FLAG...
set -euo pipefail
source=$(mktemp --suffix=.cpp)
trap 'rm "$source"' EXIT
while read -r line; do
  echo "#include <sparsor/sparsor.hpp>
using namespace sparsor;
void f(const Tensor& x, const SparseTensor& s) { ${line% => *} }" >"$source"
  if message=$("${@:2}" -std=c++20 -fsyntax-only "$source" 2>&1) ||
    [[ $message != *"${line#* => }"* || $(wc -l <<<"$message") -gt 40 ]]; then
    printf '%s\n%s\n' "$line" "$message"
    exit 1
  fi
done <"$1"
