"""Fetches a corpus's official archive."""

import hashlib
import http.client
import shutil
import tarfile
import tempfile
import urllib.request
from pathlib import Path

from tqdm import tqdm

from dfsmn_tts.errors import CorpusError


def download(url: str, sha256: str, target: Path) -> None:
    """Unpacks a verified tar archive as `target`, which appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download-") as scratch:
        archive, unpacked = Path(scratch, "archive"), Path(scratch, "unpacked")
        try:
            with urllib.request.urlopen(url, timeout=60) as response, archive.open("wb") as file:
                size = int(response.headers.get("Content-Length", 0)) or None
                with tqdm.wrapattr(response, "read", size, desc="download", disable=None) as body:
                    shutil.copyfileobj(body, file)
        except (OSError, http.client.HTTPException) as error:
            raise CorpusError(f"cannot download {url} to {target}: {error}") from None
        with archive.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if found != sha256:
            raise CorpusError(f"{url}: its SHA-256 is {found}, not {sha256}")
        with tarfile.open(archive) as tar:
            # Debian 12's Python has no filters. There, the verified hash is the safeguard.
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(unpacked)
        contents = list(unpacked.iterdir())
        (contents[0] if len(contents) == 1 else unpacked).rename(target)
