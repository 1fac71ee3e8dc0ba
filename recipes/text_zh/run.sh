#!/usr/bin/env bash
# Rebuilds the polyphone model in exp/text_zh.
# With --install, it replaces the bundled one, and RESULTS.md.
# Usage: run.sh CPP CSMSC_LABELS [--install]
# CPP is the folder of dev.sent and dev.lb from g2pM. CSMSC's label file only measures.
# The teacher, bert-base-chinese, comes from the Hugging Face hub.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../../scripts/environment.sh"

cpp=${1:?give the folder of CPP} labels=${2:?give the label file of CSMSC}
environment .venv transcribe # for transformers
python -m dfsmn_tts.training.text.mandarin --cpp "$cpp" --csmsc "$labels" \
  --everyday "$here/everyday.tsv" --work "$root/exp/text_zh" ${3:+"$3" "$here/RESULTS.md"}
