#!/usr/bin/env bash
# In a real window, real key presses walk the player into the crystal ahead.
set -euo pipefail
[[ ${1:-} == inside ]] || exec xvfb-run --auto-servernum --server-args="-noreset -screen 0 480x270x24" bash "$0" inside

data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT
outcome=$data/outcome.json

# The run is counted in frames, so a slow machine gives the keys more time, not less.
"$SAGE_BIN/vault" --size 480x270 --quality low --scale 0.25 --fps 20 --frames 120 \
    --mute --data "$data" --json >"$outcome" &
game=$!
while kill -0 "$game" 2>/dev/null; do
    xdotool search --name '^Vault$' windowfocus 2>/dev/null || true
    xdotool keydown w sleep 0.5 keyup w
done
wait "$game"

cat "$outcome"
grep -Eq '"crystals": ?1\b' "$outcome"
# The player starts at z = 6, and the crystal is at z = 2.
tr -d ' \n' <"$outcome" | sed -E 's/.*"position":\[([^]]*)\].*/\1/' | awk -F, '{ exit !($3 < 3) }'
