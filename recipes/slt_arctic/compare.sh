#!/usr/bin/env bash
# The ICASSP 2018 comparison on slt, in exp/slt_comparison. Finished runs are not repeated.
# Usage: compare.sh CORPUS [key=value …]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

corpus=${1:?give the folder of cmu_us_slt_arctic}
shift
exec "$root/scripts/run" compare "$corpus" --out "$root/exp/slt_comparison" \
  corpus=slt_arctic experiment=icassp2018 "$@"
