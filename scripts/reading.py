"""How much of the text that no rule or model was made from is read right. It names the rest."""

import csv
import re

import peers

from dfsmn_tts.evaluation.tables import markdown
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.en.homographs import FOLDER
from dfsmn_tts.text.zh import Mandarin
from dfsmn_tts.training.text import homographs, mandarin
from dfsmn_tts.training.text.everyday import Marked, read_everyday


def _written_forms(language: str) -> list[tuple[str, bool]]:
    front_end, joint, results = load_front_end(language), " " if language == "en" else "", []
    lines = peers.sentences(f"unseen_{language}.tsv")
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        said = joint.join(word.spoken for word in front_end.words(row["text"].replace("\\n", "\n")))
        results.append((f"{row['text']} → {said}", bool(re.fullmatch(row["spoken"], said))))
    return results


def _ambiguous_words(language: str) -> list[tuple[str, bool]]:
    chinese = Mandarin({})

    def is_right(marked: Marked) -> bool:
        if language == "en":
            return bool(homographs.count_right(FOLDER, [homographs.labelled_homograph(marked)]))
        return bool(mandarin.count_right(chinese, [mandarin.labelled_polyphone(marked)]))

    cases = read_everyday(peers.ROOT / "eval" / f"readings_{language}.tsv")
    return [(f"{case.text} ({case.reading})", is_right(case)) for case in cases]


if __name__ == "__main__":
    rows = []
    for name, test in (("written forms", _written_forms), ("ambiguous words", _ambiguous_words)):
        for language in ("en", "zh"):
            results = test(language)
            wrong = [case for case, is_right in results if not is_right]
            print(*wrong, sep="\n")
            right_pct = 100 * (1 - len(wrong) / len(results))
            rows.append([name, language, str(len(results)), f"{right_pct:.1f}"])
    print(markdown(["test", "language", "cases", "% right"], rows))
