#!/usr/bin/env bash
# Runs the sparsor command as a user would. Usage: tool_test.sh PATH_TO_SPARSOR
set -euo pipefail
sparsor=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# expect STATUS PHRASE COMMAND...
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    printf '%s: wanted status %s and "%s", got status %s and:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output"
    exit 1
  fi
}

printf '%%%%MatrixMarket matrix coordinate real general\n2 4 2\n1 2 9\n2 3 0.25\n' >in.mtx
expect 0 $'shape    (2, 4)\ndtype    float64\nentries  2\ndensity  0.25\nvalues   0.25 to 9' "$sparsor" info in.mtx
for file in out.npz out.tns.gz out.npy; do
  expect 0 '' "$sparsor" convert in.mtx "$file"
  expect 0 'to 9' "$sparsor" info "$file"
done
expect 0 'dense' "$sparsor" info out.npy
expect 0 '' "$sparsor" spy in.mtx out.svg
expect 0 '>in.mtx</text>' cat out.svg
printf '1 2\n' >bare.tns
expect 0 $'(5, 6)\ndtype    int32' "$sparsor" info --shape 5,6 bare.tns --has-values false --dtype int32
expect 0 '(2, 3)' "$sparsor" info bare.tns --has-values false --index-base 0
printf 'user,item,rating,title\n1,3,4.5,Heat\n2,1,2,Up\n' >ratings.csv
expect 1 'index_columns' "$sparsor" info ratings.csv
expect 0 '(3, 3)' "$sparsor" info --index-columns 0,1 ratings.csv --value-column 2 --square
printf 'from,to,2020\n1,3,4.5\n2,1,2\n' >trade.csv
expect 1 'by name' "$sparsor" info trade.csv
expect 0 '' "$sparsor" convert --value-column 2020 trade.csv turned.TSV --index-columns to,from
expect 0 '(3, 2)' "$sparsor" info turned.TSV
expect 2 'float128' "$sparsor" info in.mtx --dtype float128
expect 0 'sparsor 0.' "$sparsor" --version
expect 0 'BLAS: /' "$sparsor" --version
expect 0 '' "$sparsor" apply sqrt in.mtx out.mtx
expect 0 $'2 4 2\n1 2 3\n2 3 0.5' cat out.mtx
expect 1 'tanh, asinh' "$sparsor" apply tahn in.mtx out.mtx
expect 1 'has the fill 1' "$sparsor" apply exp in.mtx out.mtx
expect 1 'none.mtx: cannot open' "$sparsor" info none.mtx
expect 2 'required' "$sparsor" apply tanh in.mtx
expect 0 'apply' "$sparsor" --help
expect 1 'from a pipe' "$sparsor" info <(cat out.npz)
gzip out.npz
expect 1 'gunzip' "$sparsor" info out.npz.gz

# The limit on a file's size kills the command in the middle of its write, as Ctrl-C would.
seq 20000 | sed 's/$/ 1 0.5/' >long.tns
mkdir interrupted
for file in a.mtx a.tns.gz a.npz; do
  # shellcheck disable=SC2016 # the inner shell expands these
  expect $((128 + $(kill -l XFSZ))) '' bash -c 'ulimit -c 0 -f 8; "$0" convert long.tns "$1"; exit' \
    "$sparsor" "interrupted/$file"
  expect 0 '' rmdir interrupted
  mkdir interrupted
done
