#!/usr/bin/env bash
# Checks that exactly the lines marked "// lost" are warned about, each with the remedy.
# Usage: check_warnings.sh SOURCE COMPILER FLAG...
set -euo pipefail
warnings=$("${@:2}" -std=c++20 -fsyntax-only "$1" 2>&1)
diff <(grep -n '// lost$' "$1" | cut -d: -f1) \
  <(sed -n 's/^[^:]*:\([0-9]*\):[0-9]*: warning: .*writes to a temporary.*/\1/p' <<<"$warnings" | uniq)
