"""The fixed split of a corpus."""

from collections.abc import Sequence

from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.errors import CorpusError

SPLITS = ("train", "valid", "test")
_MAX_HELD_OUT = 100
_SHARE_HELD_OUT = 0.03


def split_clips(clips: Sequence[Clip], valid: int | None, test: int | None) -> dict[str, str]:
    """Each id's split. In order of id, the last texts test and those before them validate.

    Clips with the same text stay together. A size of `None` is 3% of the texts, at most 100.
    """
    ordered = sorted(clips, key=lambda clip: clip.id)
    keys = {clip.id: "".join(filter(str.isalnum, clip.text.casefold())) for clip in ordered}
    texts = list(dict.fromkeys(keys.values()))
    usual = min(_MAX_HELD_OUT, max(1, round(_SHARE_HELD_OUT * len(texts))))
    valid, test = usual if valid is None else valid, usual if test is None else test
    train = len(texts) - valid - test
    if train < 1:
        raise CorpusError(
            f"{len(texts)} different sentences are too few to hold out {valid} for validation "
            f"and {test} for testing; lower corpus.valid and corpus.test"
        )
    names = ["train"] * train + ["valid"] * valid + ["test"] * test
    of_text = dict(zip(texts, names, strict=True))
    return {name: of_text[key] for name, key in keys.items()}
