"""Rebuilds the samples in `docs/` with the bundled voices."""

from peers import ROOT

from dfsmn_tts import Voice

_TEXTS = {
    "hello": "Hello there. This voice is smaller than a photograph, and it starts to speak in "
    "a few milliseconds. Would you like to train your own?",
    "numbers": "On March 3rd, 2024, at 9:45 a.m., Dr. Lee paid $1,250.75 for 12 kg of coffee.",
    "homographs": "They record a record, and then present the present to a live audience.",
}
_MANDARIN = "你好！这个声音比一张照片还小，几毫秒就能开口。今天是2月2日，你想训练自己的声音吗？"

if __name__ == "__main__":
    voice = Voice.load()
    for name, text in _TEXTS.items():
        voice.synthesize(text).save(ROOT / "docs" / "samples" / f"{name}.mp3")
    for name, text in (
        ("michael", _TEXTS["hello"]),
        ("xiaoxiao", _MANDARIN),
        ("slt", _TEXTS["hello"]),
    ):
        Voice.load(name).synthesize(text).save(ROOT / "docs" / "samples" / f"{name}.mp3")
