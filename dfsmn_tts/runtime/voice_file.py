"""The `.dfsmn` file: a zip of `voice.json` and ONNX graphs. See docs/voice-format.md."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass

import msgspec

from dfsmn_tts.errors import VoiceError
from dfsmn_tts.files import StrPath
from dfsmn_tts.runtime.manifest import FORMAT_VERSION, Manifest
from dfsmn_tts.runtime.upgrades import UPGRADES

_MANIFEST = "voice.json"
_MAX_BYTES, _MAX_MANIFEST_BYTES = 2**30, 2**24
_MAX_PACKING = 20  # weights hardly compress at all
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError),
    *(msgspec.DecodeError, ValueError, KeyError, TypeError, AttributeError),
)


@dataclass(frozen=True)
class VoiceFile:
    manifest: Manifest
    graphs: dict[str, bytes]
    name: str = "the voice"
    """For messages."""
    format_version: int = FORMAT_VERSION
    """As it was stored."""

    @classmethod
    def read(cls, path: StrPath) -> VoiceFile:
        try:
            file = open(path, "rb")  # noqa: SIM115, PTH123
        except OSError as error:
            raise VoiceError(f"cannot open the voice {path}: {error.strerror}") from None
        try:
            with file, zipfile.ZipFile(file) as archive:
                _check_sizes(archive, os.fstat(file.fileno()).st_size)
                manifest, version = _parse(_unpack(archive, _MANIFEST), path)
                graphs = {name: _unpack(archive, f"{name}.onnx") for name in manifest.graph_names}
        except VoiceError:
            raise
        except _DAMAGE as error:
            raise damaged(path, error) from None
        # ONNX Runtime would read such weights from any file that the graph names, under this key.
        if any(b"location" in graph for graph in graphs.values()):
            raise VoiceError(f"{path} takes weights from other files, which no voice does")
        return cls(manifest, graphs, str(path), version)

    def to_bytes(self) -> bytes:
        """The same voice gives the same bytes. Nothing is compressed, so that it loads quickly."""
        fields = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(self.manifest)}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(fields, allow_nan=False))
            for name, graph in self.graphs.items():
                archive.writestr(zipfile.ZipInfo(f"{name}.onnx"), graph)
        return buffer.getvalue()


def _check_sizes(archive: zipfile.ZipFile, packed_size: int) -> None:
    members = archive.infolist()
    # zipfile can bound the output of these two methods alone.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("it is compressed by a method other than deflate")
    limit = min(_MAX_BYTES, _MAX_MANIFEST_BYTES + _MAX_PACKING * packed_size)
    if sum(member.file_size for member in members) > limit:
        raise ValueError(f"it unpacks to more than {limit >> 20} MB")
    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise ValueError(f"{_MANIFEST} is larger than {_MAX_MANIFEST_BYTES >> 20} MB")


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the member says that it holds, whatever it really does."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def _parse(text: bytes, path: StrPath) -> tuple[Manifest, int]:
    fields = json.loads(text)
    version = fields["format_version"]
    if version not in range(1, FORMAT_VERSION + 1):
        raise VoiceError(
            f"{path} has voice format {version!r:.20} and this release reads up to "
            f"{FORMAT_VERSION}; upgrade dfsmn-tts"
        )
    for older in range(version, FORMAT_VERSION):
        fields = UPGRADES[older](fields)
    return msgspec.convert(fields, Manifest), version


def damaged(path: StrPath, cause: Exception) -> VoiceError:
    detail = str(cause).partition("\n")[0][:200]
    missing = "it lacks " if isinstance(cause, KeyError) and " " not in detail else ""
    return VoiceError(f"{path} is damaged, or is not a voice ({missing}{detail})")
