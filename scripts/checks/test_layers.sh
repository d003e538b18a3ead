#!/usr/bin/env bash
# Runs scripts/checks/layers on a small tree, and plants each kind of fault in it.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{scripts/checks,core/src/{low,high}}
cp "$(dirname "$0")/layers" "$work/scripts/checks"
cd "$work"
git init -q
echo 'core: low high' >scripts/checks/layers.txt

# write FILE TEXT: a source of the core, and its object file.
write() {
    local object=build/native/core/CMakeFiles/sage_core.dir/src/$1.o
    mkdir -p "$(dirname "core/src/$1")" "$(dirname "$object")"
    printf '%b\n' "$2" >"core/src/$1"
    cc -Icore/src -c "core/src/$1" -o "$object"
}

# expect MESSAGE: the check fails with just this, or passes if it is empty.
expect() {
    local output status=0
    output=$(scripts/checks/layers 2>&1) || status=$?
    [[ $output == "$1" ]] && ((status == (${#1} > 0))) && return
    printf 'expected: %s\ngot, with status %d: %s\n' "${1:-success}" "$status" "$output" >&2
    exit 1
}

echo 'int low(void);' >core/src/low/low.h
echo 'int high(void);' >core/src/high/high.h
write low/low.c 'int low(void) { return 1; }'
write high/high.c '#include "low/low.h"\nint high(void) { return low(); }\nconst int table[] = {1};'
expect ""

for header in high/high.h ../high/high.h; do
    write low/ring.c "#include \"$header\""
    expect "core/src/low/ring.c:1: includes core/src/high/high.h, but low is below high"
done

write low/ring.c 'int high(void);\nint ring(void) { return high(); }'
expect "core/src/low/ring.c: uses high from core/src/high/high.c, but low is below high"

write low/ring.c 'extern const int table[];\nint ring(void) { return table[0]; }'
expect "core/src/low/ring.c: uses table from core/src/high/high.c, but low is below high"

touch outside.h
write low/ring.c '#include "../../../outside.h"'
expect 'core/src/low/ring.c:1:#include "../../../outside.h" reaches outside core/'

write low/ring.c ''
touch -d '1 hour ago' build/native/core/CMakeFiles/sage_core.dir/src/low/ring.c.o
expect "core/src/low/ring.c: has no up-to-date object file in $(realpath build/native)"
rm core/src/low/ring.c

write other/other.c ''
expect "core/src/other/other.c: its folder, other, is not in scripts/checks/layers.txt"
