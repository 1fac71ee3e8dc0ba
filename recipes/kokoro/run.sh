#!/usr/bin/env bash
# Rebuilds the default voice from nothing, in exp/kokoro: the text, the teacher's corpus, the voice.
# It resumes. The novel and the teacher are downloaded unless they are given.
# Usage: run.sh [--book FILE] [--teacher DIR] [--stage N] [--stop-stage N] [key=value …]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../../scripts/environment.sh"
. "$here/../train.sh"

work=$root/exp/kokoro_corpus book= teacher=() arguments=()
while (($#)); do
  case $1 in
    --book) book=${2:?--book needs Treasure Island as plain text} && shift ;;
    --teacher) teacher=(--teacher "${2:?--teacher needs a folder}") && shift ;;
    *) arguments+=("$1") ;;
  esac
  shift
done

environment .venv all
mkdir -p "$work"
if [ ! -f "$work/text.txt" ]; then
  if [ -z "$book" ]; then
    book=$work/treasure_island.txt
    curl --fail --location --output "$book" https://www.gutenberg.org/cache/epub/120/pg120.txt
  fi
  python "$here/choose_text.py" "$book" >"$work/text.part"
  mv "$work/text.part" "$work/text.txt"
fi
dfsmn-tts distill --teacher-voice af_heart --text "$work/text.txt" --out "$work/af_heart" \
  ${teacher[@]+"${teacher[@]}"}
train kokoro "$work/af_heart" ${arguments[@]+"${arguments[@]}"}
