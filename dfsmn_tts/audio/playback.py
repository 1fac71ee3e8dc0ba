"""Plays audio through the default output device while it is still being made."""

from collections.abc import Iterable

from dfsmn_tts.audio.io import Samples, resample_stream
from dfsmn_tts.errors import DfsmnError

_WRITE_S = 0.1  # short writes, so that Ctrl-C is prompt


def play(chunks: Iterable[Samples], sample_rate: int) -> None:
    try:
        import sounddevice
    except OSError:
        raise _cannot_play("the PortAudio library is not installed") from None
    try:
        rate = round(sounddevice.query_devices(kind="output")["default_samplerate"])
        stream = sounddevice.OutputStream(rate, channels=1, dtype="float32")
    except sounddevice.PortAudioError, ValueError:
        raise _cannot_play("there is no audio device") from None
    step = round(_WRITE_S * rate)
    try:
        stream.start()
        for chunk in resample_stream(chunks, sample_rate, rate):
            for first in range(0, len(chunk), step):
                stream.write(chunk[first : first + step])
        stream.stop()  # waits until all has been heard
    except sounddevice.PortAudioError as error:
        raise _cannot_play(str(error)) from None
    finally:
        stream.close()


def _cannot_play(reason: str) -> DfsmnError:
    return DfsmnError(f"cannot play: {reason}; write a file with -o speech.wav")
