import csv
import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.documents import format_of, parse, read_document
from dfsmn_tts.runtime.marked_text import Settings
from dfsmn_tts.runtime.narration import narrate
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.hidden import masked
from dfsmn_tts.text.words import Break

EVAL = Path(__file__).parent.parent / "eval"
CASES = [
    (language, row["text"].replace("\\n", "\n"), row["spoken"])
    for language in ("en", "zh")
    for row in csv.DictReader(
        (EVAL / f"documents_{language}.tsv").read_text("utf-8").splitlines(),
        delimiter="\t",
        quoting=3,
    )
]
MARKS = ((Break.PARAGRAPH, " ¶"), (Break.SENTENCE, " ‖"), (Break.PHRASE, " ,"), (Break.NONE, ""))


def with_pauses(words):
    tokens = (token for word in words for token in word.tokens)
    said = (t.spoken + next(mark for kind, mark in MARKS if kind in t.break_after) for t in tokens)
    return " ".join(said).rstrip(" ¶‖,")


@pytest.mark.parametrize(("language", "text", "spoken"), CASES)
def test_what_books_and_assistants_write(language, text, spoken):
    found = with_pauses(load_front_end(language).words(text))
    if language == "zh":  # the table does not part its words
        found, spoken = found.replace(" ", ""), spoken.replace(" ", "")
    assert found == spoken


HIDDEN = ["<think>", "</think>", "```py\n", "```", "<style>", "</style>", "<!--", "-->", "---\na: "]


@given(st.lists(st.sampled_from([*HIDDEN, "\n", " ", "word", "<", "\n---"])), st.integers(1, 9))
def test_hidden_text_is_the_same_in_any_pieces_and_keeps_its_offsets(parts, size):
    text = "".join(parts)
    whole = "".join(masked([text]))
    assert "".join(masked(text[n : n + size] for n in range(0, len(text), size))) == whole
    assert all(shown in (typed, " ", "␂") for shown, typed in zip(whole, text, strict=True))


def test_long_thoughts_styles_and_code_are_not_read(english):
    long = "color: red; " * 500
    text = f"<think>{long}</think>One.\n<style>{long}</style>Two:\n```\n{long}\n```\nThree."
    assert [word.spoken for word in english.words(text)] == ["one", "two", "code block", "three"]


EDITIONS = {
    "text": """The Project Gutenberg EBook of Tides

Title: Tides

*** START OF THE PROJECT GUTENBERG EBOOK TIDES ***

CHAPTER I. Ebb . . . . . . 1
CHAPTER II. Flow . . . . . 9

CHAPTER I

Ebb

It was _very_ low.[Footnote: Not so.] Fish & crabs hid.

* * *

Night fell.

CHAPTER II

Flow

It rose.

*** END OF THE PROJECT GUTENBERG EBOOK TIDES ***

Please donate.""",
    "html": """<title>Tides</title><style>p { margin: 0 }</style><nav>Home</nav>
<p><a href="#1">Ebb</a> <a href="#2">Flow</a><h2>Chapter I</h2><h3>Ebb</h3>
<p>It was <em>very</em> low.<sup><a href="#n">1</a></sup> Fish &amp; crabs<span
class="pagenum">2</span> hid.<hr><p>Night fell.<aside epub:type="footnote">Not so.</aside>
<h2>Chapter II</h2><h3>Flow</h3>It rose.""",
    "markdown": """---\ntitle: Tides\n---\n\n## Chapter I\n### Ebb\n\nIt was *very* [low](http://a.b).[^1]
Fish & ~~eels~~ crabs hid.\n\n***\n\nNight fell.\n\n[^1]: Not so.

## Chapter II\n### Flow\nIt rose.""",
}


@pytest.mark.parametrize("kind", EDITIONS)
def test_every_edition_gives_the_same_words_chapters_emphasis_and_pauses(english, kind):
    source = EDITIONS[kind]
    marked = list(narrate(parse(io.StringIO(source), "x", kind).blocks, english, Settings()).words)
    assert with_pauses(each.word for each in marked) == (
        "chapter one ¶ ebb ¶ it was very low ‖ fish and crabs hid ¶ night fell ¶ "
        "chapter two ¶ flow ¶ it rose"
    )
    titles = [mark.name.lower() for each in marked for mark in each.marks_before]
    assert titles == ["chapter i. ebb", "chapter ii. flow"]
    assert [each.word.text for each in marked if each.settings != Settings()] == ["very"]
    pauses = {each.word.spoken: each.pause_after_s for each in marked if each.pause_after_s}
    assert pauses == {"one": 1.3, "ebb": 1.3, "hid": 2, "fell": 2, "two": 1.3, "flow": 1.3}
    for word in (each.word for each in marked):
        assert source[word.start : word.end].replace("&amp;", "&") == word.text


def test_a_table_is_read_by_rows(english):
    source = "| Plan | Offline |\n|---|---|\n| Free | ❌ |\n| Pro | ✅ |\n\n- a pen\n- ink"
    marked = narrate(parse([source], "x", "markdown").blocks, english, Settings()).words
    expected = "plan , offline ¶ free , no ¶ pro , yes ¶ a pen ¶ ink"
    assert with_pauses(each.word for each in marked) == expected


PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)
TITLES = ["One = 1; #a\\b", "../Two", "Three"]


def epub(path, **changes):
    names = ["front", "c 1", "c2", "c3"]
    items = "".join(
        f'<item id="i{n}" href="{name.replace(" ", "%20")}.xhtml"/>' for n, name in enumerate(names)
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="o/book.opf"/></container>',
        "o/book.opf": '<package xmlns="urn:opf" xmlns:dc="urn:dc"><metadata>'
        "<dc:title>Tides</dc:title>"
        f"<dc:creator>Anonymous</dc:creator></metadata><manifest>{items}"
        '<item id="c" href="c.png" media-type="image/png" properties="cover-image"/>'
        "</manifest><spine>"
        + "".join(f'<itemref idref="i{n}"/>' for n in range(4))
        + "</spine></package>",
        "o/front.xhtml": '<section epub:type="titlepage"><h1>Tides</h1></section>',
        "o/c.png": PIXEL,
        **{
            f"o/{name}.xhtml": f"<h2>{title}</h2><p>It rose.</p>"
            for name, title in zip(names[1:], TITLES, strict=True)
        },
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in (files | changes).items():
            archive.writestr(name, contents)
    return path


def test_an_epub_becomes_an_audiobook_with_its_chapters_credits_and_cover(cli, tmp_path):
    if not shutil.which("ffprobe"):
        pytest.skip("no ffmpeg on the PATH")
    out, timings = tmp_path / "-a: book.m4b", tmp_path / "a.json"
    assert cli("say", "-f", epub(tmp_path / "a.epub"), "-o", out, "--timings", timings)[0] == 0
    shown = ["-show_chapters", "-show_format", "-show_streams", "-of", "json", "-v", "error"]
    probe = json.loads(subprocess.check_output(["ffprobe", *shown, out]))
    assert [chapter["tags"]["title"] for chapter in probe["chapters"]] == TITLES
    (third,) = (w for w in json.loads(timings.read_bytes())["words"] if w["text"] == "Three")
    assert float(probe["chapters"][2]["start_time"]) == pytest.approx(third["start_s"], abs=0.01)
    assert (probe["format"]["tags"]["title"], probe["format"]["tags"]["artist"]) == (
        "Tides",
        "Anonymous",
    )
    assert {"aac", "png"} <= {stream.get("codec_name") for stream in probe["streams"]}


def test_a_folder_gets_each_chapter_and_resumes_only_the_same_book(cli, tmp_path):
    say = ["say", "-f", epub(tmp_path / "a.epub"), "-o", f"{tmp_path}/out/"]
    assert cli(*say, "--chapters", "2")[0] == 0
    (second,) = (tmp_path / "out").glob("*.mp3")
    second.write_bytes(b"done")
    assert cli(*say)[0] == 0
    names = sorted(path.name for path in (tmp_path / "out").glob("*.mp3"))
    assert (names, second.read_bytes()) == (
        ["001 One 1 a b.mp3", "002 Two.mp3", "003 Three.mp3"],
        b"done",
    )
    assert "another text or voice" in cli(*say, "--speed", 2)[2]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (None, "not an EPUB"),
        ({"o/book.opf": "<package"}, "damaged"),
        ({"o/book.opf": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}, "entities"),
        ({"META-INF/encryption.xml": '<e><CipherReference URI="o/c2.xhtml"/></e>'}, "DRM"),
        ({"o/c2.xhtml": " " * 70_000_000}, "limited to 64 MB"),
    ],
    ids=["text", "broken", "entities", "encrypted", "huge"],
)
def test_a_bad_epub_gets_one_line(cli, tmp_path, changes, cause):
    path = tmp_path / "a.epub"
    epub(path, **changes) if changes else path.write_text("Hello.")
    status, _, error = cli("say", "-f", path, "-o", tmp_path / "a.wav")
    assert (status, error.count("\n"), cause in error) == (1, 1, True)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("sherlock_holmes.epub", 12, "A Scandal in Bohemia"),
        ("treasure_island.html", 34, "PART ONE"),
        ("treasure_island.txt", 34, "PART ONE"),
    ],
)
def test_real_books_have_their_chapters_and_no_boilerplate(data, name, count, first):
    with (path := data / "books" / name).open("rb") as file:
        blocks = list(read_document(file, name, format_of(path), "utf-8").blocks)
    assert sum(block.chapter is not None for block in blocks) == count
    assert blocks[0].chapter.startswith(first)
    assert not any(
        word in block.text for block in blocks for word in ("Gutenberg", "Standard Ebooks")
    )
