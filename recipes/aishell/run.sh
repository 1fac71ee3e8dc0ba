#!/usr/bin/env bash
# Trains a Mandarin voice on
# one speaker of AISHELL-1: audio files with their hanzi in .txt files beside them.
# For a room with echo, give it the copy that `scripts/derive_corpus.py DIR COPY --dry` makes.
# Usage: run.sh --corpus DIR [--stage N] [--stop-stage N] [--out DIR] [key=value …]
set -euo pipefail
. "$(dirname "$0")/../train.sh"

train aishell "" "$@"
