#!/usr/bin/env bash
# Trains a 22.05 kHz voice on LJ Speech (24 hours), which it downloads unless given --corpus.
# Usage: run.sh [--stage N] [--stop-stage N] [--corpus DIR] [--out DIR] [key=value …]
set -euo pipefail
. "$(dirname "$0")/../train.sh"

train ljspeech "$root/downloads/LJSpeech-1.1" train.epochs=10 "$@"
