#!/usr/bin/env bash
# Trains a Mandarin voice on
# CSMSC in its official layout, with its pinyin and prosody marks. Non-commercial use only.
# Usage: run.sh --corpus DIR [--stage N] [--stop-stage N] [--out DIR] [key=value …]
set -euo pipefail
. "$(dirname "$0")/../train.sh"

train csmsc "" "$@"
