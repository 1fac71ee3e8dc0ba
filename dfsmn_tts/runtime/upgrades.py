"""Converts the manifests of older voice formats, so that such voices speak as they always did."""

from typing import Any

Fields = dict[str, Any]


def from_format_1(old: Fields) -> Fields:
    inputs, speech, training = old["inputs"], old["speech"], old["training"]
    # Format 1 paused at all punctuation and after long clauses, whoever the speaker was.
    pause_weights = {"always": -1, "punctuated": 2, "after_long_clause": 2}
    return {
        "text": None if inputs["language"] is None else {**inputs, "pause_weights": pause_weights},
        "positions": {
            "states": training["states"],
            "longest_state": 32,
            "longest_phone": 64,
            "state_scale": 3,
            "phone_scale": 4,
            "near_state": 2,
            "near_phone": 4,
        },
        "frames": old["frames"],
        "decoder": old["decoder"],
        "speaker": {
            "log_f0": speech["log_f0"],
            "f0_scale": speech["f0_spread"],
            "duration_scale": speech["duration_spread"],
            "fade_frames": 0,
        },
        "vocoder": {
            "kind": "world",
            "mean_cepstra": speech["cepstra"],
            "cepstra_scales": speech.get("cepstra_spread", [1]),
            "post_filter": old["post_filter"],
            "log_gain": old.get("log_gain", 0),
            "refiner": old["refiner"],
        },
        "training": training,
    }


UPGRADES = {1: from_format_1}
"""Each gives the next format."""
