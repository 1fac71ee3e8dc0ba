#!/usr/bin/env bash
# The ICASSP 2018 comparison on slt, in exp/slt_comparison. Finished runs are not repeated, nor
# the rows of results.csv and trials.csv here that have the same settings.
# If the corpus has HTS labels and their questions, one more row is trained from those.
# Usage: compare.sh CORPUS [key=value …]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

corpus=${1:?give the folder of cmu_us_slt_arctic}
shift
"$root/scripts/run" compare "$corpus" --out "$root/exp/slt_comparison" \
  corpus=slt_arctic experiment=icassp2018 "compare.finished='$root/recipes/slt_arctic/results.csv'" "$@"

questions=$corpus/etc/questions-radio_dnn_416.hed
if [ -d "$corpus/hts" ] && [ -f "$questions" ]; then
  "$root/scripts/run" train "$corpus" --out "$root/exp/slt_hts" --labels "$corpus/hts" \
    --questions "$questions" corpus=slt_arctic features.f0_tracker=dio vocoder.steps=0 \
    export.int8=false "$@"
  sed '1d; s/$/,,0,/' "$root/exp/slt_hts/results.csv" >>"$root/exp/slt_comparison/results.csv"
fi
