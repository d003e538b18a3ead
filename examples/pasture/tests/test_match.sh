#!/usr/bin/env bash
# The system passes the determinism check, and both clients follow the server through many rollbacks.
set -euo pipefail
output=$("$SAGE_BIN/pasture")
echo "$output"
grep -qE '^[0-9]{3,} meals, [0-9]{2,} frights, [0-9]{2,} bare cells$' <<<"$output"
[[ $(grep -cE '^player .: 11[0-9]{2} ticks confirmed, [0-9]{2,} rollbacks, 0 resynchronizations$' <<<"$output") == 2 ]]
