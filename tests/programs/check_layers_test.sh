#!/usr/bin/env bash
# The library keeps its layers, and each way of breaking them is refused. Usage: check_layers_test.sh ROOT
set -euo pipefail
check=$1/scripts/check-layers
"$check"

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$1/lib/." "$copy"

# refused FILE LINE MESSAGE
refused() {
  mkdir -p "$(dirname "$copy/$1")"
  echo "$2" >"$copy/$1"
  local said
  if said=$("$check" "$copy" 2>&1) || [[ $said != *"$3"* ]]; then
    echo "'$2' in $1 was not refused with '$3'" >&2
    exit 1
  fi
  rm "$copy/$1"
}

refused dense/reduce/new.cpp '#include "sparse/access.hpp"' "points down"
refused backend/cpu/sort/new.hpp '#include "dense/access.hpp"' "points down"
refused sparse/new.cpp '#include "backend/cpu/streaming.hpp"' "its own insides"
refused ops/new.hpp '#include <hwy/highway.h>' "its own insides"
refused backend/new.hpp '#include <sparsor/tensor.hpp>' "no tensor"
refused autodiff/new.cpp 'parallel_for(count, kGrain, body);' "Loops belong"
refused dense/new.cpp 'elements<double>(x)[0] = 1;' "reads elements"
refused kernels/new.cpp '' "no layer"
