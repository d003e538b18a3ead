#!/usr/bin/env bash
# The README's first program is this example, and it prints what it promises.
set -euo pipefail

awk '/^```c$/ { inside = 1; next } inside && /^```$/ { exit } inside' "$SAGE_SOURCE/README.md" |
    diff - "$SAGE_SOURCE/examples/hello/main.c"
diff <("$SAGE_BIN/hello") - <<'OUTPUT'
after the dragon: gone
rolled back: 50 hp
OUTPUT
