#!/usr/bin/env bash
# In a real window, real keys walk through a level until a wall stops them.
set -euo pipefail
[[ ${1:-} == inside ]] || exec xvfb-run --auto-servernum --server-args="-noreset -screen 0 320x180x24" bash "$0" inside

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cat >"$folder/room.yaml" <<'LEVEL'
entities:
  - { mesh: box, collider: box, position: [0, -0.5, 0], scale: [20, 1, 20] }
  - { mesh: box, collider: box, position: [0, 1, -2.5], scale: [20, 4, 1] }
  - { spawn: player }
LEVEL

# The run is counted in frames, so a slow machine gives the keys more time, not less.
"$SAGE_BIN/sage" view "$folder/room.yaml" --walk --size 320x180 --quality low --scale 0.25 --fps 20 --frames 60 \
    --json >"$folder/outcome" &
viewer=$!
while kill -0 "$viewer" 2>/dev/null; do
    xdotool search --name '^sage view$' windowfocus 2>/dev/null || true
    xdotool keydown w sleep 0.5 keyup w
done
wait "$viewer"

cat "$folder/outcome"
# The wall's face is at z = -2, and the walker's radius is 0.35.
tr -d ' \n' <"$folder/outcome" | sed -E 's/.*"camera":\[([^]]*)\].*/\1/' | awk -F, '{ exit !($3 < -1.5 && $3 > -1.7) }'
