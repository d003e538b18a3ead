#!/usr/bin/env bash
# The bundled recording wins, with one hash at any frame rate, and no step depends on anything but its state.
set -euo pipefail

replay() {
    "$SAGE_BIN/vault" --headless --replay "$@" --json ||
        { echo "If the game, a level or physics changed on purpose, run: make recording" >&2 && return 1; }
}

expected=$(replay --fps 60)
echo "$expected"
grep -Eq '"won": ?true' <<<"$expected"
grep -Eq '"hash": ?"[0-9a-f]+"' <<<"$expected"
grep -Eq '"ticks": ?[1-9]' <<<"$expected"
if grep -q '"unverified"' <<<"$expected"; then
    echo "The recording is of another revision or physics. Run: make recording" >&2
    exit 1
fi
for flags in "--fps 30" "--fps 144" "--check-determinism"; do
    read -ra words <<<"$flags"
    outcome=$(replay "${words[@]}")
    [[ $outcome == "$expected" ]] || { echo "with $flags: $outcome" >&2 && exit 1; }
done

# Release 1.0 recorded this, under other physics and when crystals listened to every trigger.
old=$(replay "$SAGE_SOURCE/examples/vault/tests/release_1_0.rec")
echo "$old"
grep -Eq '"unverified": ?true' <<<"$old"
grep -Eq '"skipped": ?0' <<<"$old"
