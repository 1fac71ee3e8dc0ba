"""The `.dfsmn` file: a zip of `voice.json` and ONNX graphs. See docs/voice-format.md."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

from dfsmn_tts.errors import VoiceError
from dfsmn_tts.files import StrPath

FORMAT_VERSION = 1
MAX_BYTES = 2**30
_MANIFEST = "voice.json"


@dataclass(frozen=True)
class VoiceFile:
    manifest: dict[str, Any]
    graphs: dict[str, bytes]

    @classmethod
    def read(cls, path: StrPath) -> "VoiceFile":
        try:
            file = open(path, "rb")  # noqa: SIM115, PTH123
        except OSError as error:
            raise VoiceError(f"cannot open the voice {path}: {error.strerror}") from None
        try:
            with file, zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise VoiceError(f"{path} unpacks to more than 1 GB, which no voice does")
                manifest = json.loads(archive.read(_MANIFEST))
                if (version := manifest.pop("format_version")) != FORMAT_VERSION:
                    raise VoiceError(
                        f"{path} has voice format {version!r} and this release reads "
                        f"{FORMAT_VERSION}; upgrade dfsmn-tts"
                    )
                names = [name for name in archive.namelist() if name.endswith(".onnx")]
                return cls(manifest, {n.removesuffix(".onnx"): archive.read(n) for n in names})
        except VoiceError:
            raise
        except _DAMAGE as error:
            raise damaged(path, error) from None

    def to_bytes(self) -> bytes:
        """The same voice gives the same bytes. Nothing is compressed, so that it loads quickly."""
        manifest = json.dumps({"format_version": FORMAT_VERSION, **self.manifest}, allow_nan=False)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest)
            for name, graph in self.graphs.items():
                archive.writestr(zipfile.ZipInfo(f"{name}.onnx"), graph)
        return buffer.getvalue()


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError),
    *(ValueError, KeyError, TypeError, AttributeError),
)


def damaged(path: StrPath, cause: Exception) -> VoiceError:
    detail = str(cause).partition("\n")[0][:200]
    return VoiceError(f"{path} is damaged, or is not a voice ({type(cause).__name__}: {detail})")
