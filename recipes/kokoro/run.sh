#!/usr/bin/env bash
# Rebuilds a bundled voice from nothing, in exp/VOICE: the text, the teacher's corpus, the voice.
# It resumes. The novel and the teacher are downloaded unless they are given.
# Usage: run.sh [heart|michael|xiaoxiao] [--book FILE] [--teacher DIR] [--lines N] [key=value …]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../../scripts/environment.sh"
. "$here/../train.sh"

work=$root/exp/kokoro_corpus voice=heart book= lines= teacher=() arguments=()
while (($#)); do
  case $1 in
    heart | michael | xiaoxiao) voice=$1 ;;
    --book) book=${2:?--book needs Treasure Island as plain text} && shift ;;
    --teacher) teacher=(--teacher "${2:?--teacher needs a folder}") && shift ;;
    --lines) lines=${2:?--lines needs a number} && shift ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
case $voice in
  heart) speaker=af_heart language=en ;;
  michael) speaker=am_michael language=en lines=${lines:-750} ;;
  xiaoxiao) speaker=zf_xiaoxiao language=zh ;;
esac

environment .venv all
mkdir -p "$work"
if [ ! -f "$work/$language.txt" ]; then
  if [ $language = en ] && [ -z "$book" ]; then
    book=$work/treasure_island.txt
    curl --fail --location --output "$book" https://www.gutenberg.org/cache/epub/120/pg120.txt
  fi
  PYTHONUTF8=1 python "$here/text_$language.py" ${book:+"$book"} >"$work/$language.part"
  mv "$work/$language.part" "$work/$language.txt"
fi
sed "${lines:-\$}q" "$work/$language.txt" >"$work/$speaker.txt"
dfsmn-tts distill --teacher-voice $speaker --text "$work/$speaker.txt" --out "$work/$speaker" \
  ${teacher[@]+"${teacher[@]}"}
if [ $voice = heart ]; then
  (train heart_draft "$work/$speaker" ${arguments[@]+"${arguments[@]}"})
  arguments+=(--from "$root/exp/heart_draft/model.pt")
fi
train $voice "$work/$speaker" ${arguments[@]+"${arguments[@]}"}
