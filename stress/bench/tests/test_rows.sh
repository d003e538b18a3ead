#!/usr/bin/env bash
# Every row runs at a small size, where the program fails unless all variants' checksums agree. No time is judged.
set -euo pipefail
bench=$SAGE_BIN/sage-bench

measured=$("$bench" --size 100 --seconds 0 --json |
    python3 -c 'import json, sys; print("\n".join(row["name"] for row in json.load(sys.stdin)["rows"]))')
diff <("$bench" --list) <(echo "$measured")
diff <("$bench" --list 'snap*' churn) <(printf 'churn\nsnapshot_restore\nsnapshot_spawning\n')

for wrong in no_such_row --size=many --size=0 --unknown; do
    status=0
    "$bench" "$wrong" || status=$?
    ((status == 2)) || { echo "'$wrong' gave status $status, not 2"; exit 1; }
done
