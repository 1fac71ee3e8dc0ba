#!/usr/bin/env bash
# Trains a German voice, from its letters, on Rhasspy's dataset-voice-kerstin (CC0).
# Usage: run.sh --corpus DIR [--stage N] [--stop-stage N] [--out DIR] [key=value …]
set -euo pipefail
. "$(dirname "$0")/../train.sh"

train kerstin "" "$@"
