"""Rebuilds the samples in `docs/` with the bundled voices."""

from peers import ROOT

from dfsmn_tts import Voice

_TEXTS = {
    "hello": "Hello there. This voice is smaller than a photograph, and it starts to speak in "
    "a few milliseconds. Would you like to train your own?",
    "numbers": "On March 3rd, 2024, at 9:45 a.m., Dr. Lee paid $1,250.75 for 12 kg of coffee.",
    "homographs": "They record a record, and then present the present to a live audience.",
}

if __name__ == "__main__":
    voice = Voice.load()
    for name, text in _TEXTS.items():
        voice.synthesize(text).save(ROOT / "docs" / "samples" / f"{name}.mp3")
    Voice.load("slt").synthesize(_TEXTS["hello"]).save(ROOT / "docs" / "samples" / "slt.mp3")
