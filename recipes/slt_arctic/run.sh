#!/usr/bin/env bash
# Trains a voice on CMU ARCTIC slt, which it downloads unless given --corpus.
# Usage: run.sh [--stage N] [--stop-stage N] [--corpus DIR] [--out DIR] [key=value …]
set -euo pipefail
. "$(dirname "$0")/../train.sh"

train slt_arctic "$root/downloads/cmu_us_slt_arctic" "$@"
