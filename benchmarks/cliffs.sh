#!/usr/bin/env bash
# The inputs and kinds of work that a pair list could be slow on, each beside OpenMM's OpenCL kernels.
# The cases load and compile together, and are timed one after another.
# Usage: cliffs.sh DIRECTORY [options of speed.py]
set -euo pipefail
directory=$1
shift
cases=(
    "dhfr@shuffled"
    "brine@ions-first"
    "octahedron"
    "dhfr@droplet"
    "small"
    "dhfr --work energy"
    "dhfr --precision single"
    "dhfr --precision double"
    "dhfr --work startup"
)
pids=()
for case in "${cases[@]}"; do
    read -ra words <<<"$case"
    python3 "$(dirname "$0")/speed.py" "$directory" "${words[@]}" "$@" &
    pids+=($!)
done
status=0
for pid in "${pids[@]}"; do
    wait "$pid" || status=$?
done
exit $status
