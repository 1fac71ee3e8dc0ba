"""Builds the bundled English lexicon from CMUdict.

Usage: python scripts/build_lexicon.py CMUDICT.DICT
"""

import re
import sys
from collections import defaultdict

from dfsmn_tts.files import read_text, write_text
from dfsmn_tts.text.en import dictionary


def main(source: str) -> None:
    entries = defaultdict(list)
    for line in read_text(source).splitlines():
        word, phones = line.partition("#")[0].strip().split(" ", 1)
        entries[re.sub(r"\(\d+\)$", "", word)].append(phones)
    lines = ["\t".join([word, *readings]) + "\n" for word, readings in entries.items()]
    write_text(dictionary.PATH, "".join(sorted(lines, key=str.encode)))


if __name__ == "__main__":
    main(sys.argv[1])
