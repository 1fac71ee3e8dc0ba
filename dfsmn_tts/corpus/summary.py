"""What a corpus holds, for `dfsmn-tts check`."""

from collections import Counter
from typing import Any

from dfsmn_tts.audio import world
from dfsmn_tts.corpus.checks import Survey
from dfsmn_tts.text import FrontEnd

_PITCH_CLIPS, _PITCH_RATE = 24, 16000
_RARE = 10  # a phone needs about this many examples


def summarise(found: Survey, front_end: FrontEnd) -> dict[str, Any]:
    phones, unknown = Counter[str](), Counter[str]()
    reported: set[str] = set()
    for recording in found.usable:
        for token in front_end.transcript(recording.clip.text, recording.clip.reading, reported):
            phones.update(token.phones)
            unknown[token.spoken] += not front_end.is_known(token)
    sample = sorted(found.usable, key=lambda recording: recording.digest)[:_PITCH_CLIPS]
    clips = (recording.clip.prepared(_PITCH_RATE) for recording in sample)
    pitch = world.pitch_percentiles(clips, _PITCH_RATE, [5, 50, 95])
    inventory = front_end.phone_classes(phones)
    return {
        "usable": len(found.usable),
        "clips": [{"id": each.clip.id, "text": each.clip.text} for each in found.usable],
        "clipped": [each.clip.id for each in found.usable if each.is_clipped],
        "skipped": [skipped._asdict() for skipped in found.skipped],
        "hours": round(found.seconds / 3600, 4),
        "sample_rates": dict(found.sample_rates.most_common()),
        "pitch_hz": pitch and dict(zip(("low", "median", "high"), map(round, pitch), strict=True)),
        "phones": {phone: phones[phone] for phone in inventory},
        "missing_phones": [phone for phone in inventory if not phones[phone]],
        "rare_phones": [phone for phone in inventory if 0 < phones[phone] < _RARE],
        "unknown_words": [word for word, count in unknown.most_common() if count],
    }
