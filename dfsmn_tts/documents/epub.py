"""EPUB 2 and 3: the spine's files in order, with the title, the author and the cover."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import unquote
from xml.etree import ElementTree

from dfsmn_tts.documents.blocks import Block, Document
from dfsmn_tts.documents.markup import read_html
from dfsmn_tts.errors import DfsmnError, TextError
from dfsmn_tts.files import decode

_MAX_BYTES = 2**26  # of all that is read; pictures other than the cover are not
_UNREAD = ("cover", "title-page", "toc", "copyright-page", "colophon", "index", "loi", "notes")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
    *(LookupError, EOFError, RuntimeError, ValueError),
)


def read_epub(file: BinaryIO, name: str) -> Document:
    try:
        with zipfile.ZipFile(file) as archive:
            return _Book(archive, name).document()
    except DfsmnError:
        raise
    except _DAMAGE as error:
        raise TextError(f"{name} is damaged, or is not an EPUB ({str(error)[:100]})") from None


class _Book:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name, self._budget = archive, name, _MAX_BYTES
        path = self._xml("META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
        self._package, self._folder = self._xml(path), posixpath.dirname(path)
        self._items = {item.get("id"): item for item in self._package.iterfind(".//{*}item")}

    def document(self) -> Document:
        title, author = (
            self._package.findtext(f".//{{*}}{tag}", "") for tag in ("title", "creator")
        )
        return Document(list(self._blocks()), title.strip(), author.strip(), self._cover())

    def _blocks(self) -> Iterator[Block]:
        references = self._package.iterfind(".//{*}guide/{*}reference")
        unread = {self._path(each) for each in references if each.get("type") in _UNREAD}
        encrypted, offset = self._encrypted(), 0
        for entry in self._package.iterfind(".//{*}spine/{*}itemref"):
            item = self._items[entry.get("idref")]
            is_navigation = "nav" in item.get("properties", "").split()
            if (path := self._path(item)) in encrypted:
                raise TextError(f"{self._name} is encrypted; only books without DRM can be read")
            if not (is_navigation or path in unread or entry.get("linear") == "no"):
                source = decode(self._read(path), f"{self._name}: {path}")
                yield from read_html(source, offset).blocks
                offset += len(source)

    def _encrypted(self) -> set[str]:
        """Fonts often are, in books that anyone may read."""
        if (name := "META-INF/encryption.xml") not in self._archive.namelist():
            return set()
        return {
            unquote(e.get("URI", "")) for e in self._xml(name).iterfind(".//{*}CipherReference")
        }

    def _cover(self) -> bytes:
        named = [
            meta.get("content") for meta in self._package.iterfind(".//{*}meta[@name='cover']")
        ]
        for key, item in self._items.items():
            is_cover = key in named or "cover-image" in item.get("properties", "")
            is_picture = item.get("media-type") in ("image/jpeg", "image/png")
            if is_cover and is_picture and self._path(item) in self._archive.namelist():
                return self._read(self._path(item))
        return b""

    def _path(self, element: ElementTree.Element) -> str:
        """With any fragment, so that a reference to a part of a file is not to the file."""
        return posixpath.normpath(posixpath.join(self._folder, unquote(element.attrib["href"])))

    def _xml(self, path: str) -> ElementTree.Element:
        if b"<!ENTITY" in (data := self._read(path)):
            raise ValueError(f"{path} declares entities")
        return ElementTree.fromstring(data)

    def _read(self, path: str) -> bytes:
        member = self._archive.getinfo(path)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is compressed by a method other than deflate")
        self._budget -= member.file_size
        if self._budget < 0:
            raise TextError(f"{self._name}: an EPUB's text is limited to {_MAX_BYTES >> 20} MB")
        with self._archive.open(member) as stream:
            return stream.read(member.file_size + 1)
