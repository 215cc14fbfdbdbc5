#!/usr/bin/env bash
# The jobs of docs/performance.md, beside OpenMM's CUDA platform. Each leaves a JSON file in RESULTS, and the
# first nine are those of the plot. They load and compile together, and are timed one after another.
# Usage: jobs.sh DIRECTORY RESULTS [options of speed.py]
set -euo pipefail
directory=$1 results=$2
shift 2
mkdir -p "$results"
pids=()
while read -ra words; do
    python3 "$(dirname "$0")/speed.py" "$directory" "${words[0]}" --engines cuda clusterpair "${words[@]:1}" \
        --json "$results/$(printf %02d ${#pids[@]}).json" "$@" &
    pids+=($!)
done <<'END'
dhfr --engines opencl cuda clusterpair
apoa1 --engines opencl cuda clusterpair
apoa1@2x2x3
apoa1-charmm
dhfr@alchemical
beads@tabulated
dhfr --work barostat
dhfr --work baoab
dhfr-gbn2
small
apoa1-rf
apoa1-ljpme
chains
dhfr-vacuum
dhfr-obc
villin-gbn2
large-gbn2
dhfr-obc-short
medium-hct
large-obc2
dhfr-obc --work rescore
dhfr-gbn2 --work rescore
apoa1 --work barostat
dhfr --work mts
dhfr-allbonds
dhfr --work bias
dhfr --work brownian
dhfr --work nosehoover
dhfr --precision single
dhfr --precision double
dhfr@alchemical --work switching
dhfr@alchemical --work states
dhfr --work updates
dhfr --work rescore
dhfr --work energy
apoa1 --work frames
apoa1 --work checkpoint
apoa1 --work resume
octahedron
dhfr@shuffled
dhfr@droplet
END
status=0
for pid in "${pids[@]}"; do
    wait "$pid" || status=$?
done
exit $status
