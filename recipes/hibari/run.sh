#!/usr/bin/env bash
# Compares four models on one hour of a synthetic speaker and on ten, with as many updates for each.
# The novels need 10,200 plain sentences between them. It resumes, in exp/hibari.
# Usage: run.sh NOVEL… [key=value …]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../../scripts/environment.sh"

work=$root/exp/hibari novels=() settings=()
for argument; do
  if [ -f "$argument" ]; then novels+=("$argument"); else settings+=("$argument"); fi
done
environment .venv all
if [ ! -f "$work/corpora/short/metadata.csv" ]; then
  rm -rf "$work/corpora"
  python "$root/scripts/synthetic_corpus.py" "${novels[@]:?give the novels}" --out "$work/corpora" \
    --hibari "$work/environment"
fi
for size in long:4 short:40; do
  dfsmn-tts compare "$work/corpora/${size%:*}" --out "$work/${size%:*}" experiment=data_study \
    "train.epochs=${size#*:}" ${settings[@]+"${settings[@]}"}
done
