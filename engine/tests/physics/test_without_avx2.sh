#!/usr/bin/env bash
# With AVX2 hidden from it by the C library, a program that links Jolt says what is missing.
set -euo pipefail
[[ $(uname -m) == x86_64 ]] || exit 0

status=0
message=$(GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 "$SAGE_BIN/../tests/engine_test_casts" 2>&1) || status=$?
if ((status != 1)) || [[ $message != *"needs a processor with AVX2"* || $message == *RUN* ]]; then
    echo "status $status: $message"
    exit 1
fi
