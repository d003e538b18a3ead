#!/usr/bin/env bash
# Every check runs at a small size, where the program fails unless its work succeeds. No time is judged.
set -euo pipefail
scaling=$SAGE_BIN/sage-scaling

"$scaling" --dry-run
diff <("$scaling" --dry-run 'send_to_*') <(printf 'send_to_ids\nsend_to_names\n')

status=0
"$scaling" no_such_check || status=$?
((status == 2))
