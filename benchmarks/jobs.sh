#!/usr/bin/env bash
# The jobs of docs/performance.md, beside OpenMM's CUDA platform. Each leaves a JSON file in RESULTS.
# Usage: jobs.sh DIRECTORY RESULTS [options of speed.py]
set -euo pipefail
source "$(dirname "$0")/together.sh"
directory=$1 results=$2
shift 2
mkdir -p "$results"
while read -ra words; do
    start "$directory" "${words[0]}" --engines cuda clusterpair "${words[@]:1}" \
        --json "$results/$(printf %02d ${#pids[@]}).json" "$@"
done <<'END'
dhfr --engines opencl cuda clusterpair
apoa1 --engines opencl cuda clusterpair
apoa1@2x2x3 --engines opencl cuda clusterpair
apoa1-rf
apoa1-ljpme
apoa1-charmm
dhfr@alchemical
dhfr@alchemical --work switching
dhfr@alchemical --work states
dhfr --work updates
dhfr --work rescore
beads@tabulated
chains
dhfr --work barostat
apoa1 --work barostat
dhfr --work baoab
dhfr --work mts
dhfr --work bias
dhfr --work brownian
dhfr-allbonds
dhfr-vacuum
dhfr-obc --engines opencl cuda clusterpair
dhfr-gbn2 --engines opencl cuda clusterpair
END
wait_for_all
