import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

from dfsmn_tts.cli import main
from dfsmn_tts.text.words import Syllable, Token
from dfsmn_tts.training.align import Aligner
from dfsmn_tts.training.align.graph import START, build_graph
from dfsmn_tts.training.align.viterbi import best_paths

SOUNDS = "ptkaiu"  # of no language


def token(*ways):
    return Token(ways[0], tuple((Syllable(tuple(way), 0),) for way in ways))


def best_score_by_loop(graph, scores):
    best = [scores[0, graph.densities[0]]] + [-np.inf] * (len(graph.densities) - 1)
    for row in scores[1:]:
        best = [
            row[density]
            + max(best[state], *(best[s] - cost if s != START else -np.inf for s in sources))
            for state, (density, sources, cost) in enumerate(
                zip(graph.densities, graph.sources, graph.costs, strict=True)
            )
        ]
    return best[-1]


words = st.lists(st.text(SOUNDS, min_size=1, max_size=3), min_size=1, max_size=3)


@given(
    st.lists(
        st.tuples(st.lists(words, min_size=1, max_size=3), st.integers(1, 40)),
        min_size=1,
        max_size=4,
    )
)
def test_the_batched_search_finds_the_best_path(clips):
    numbers, random = (
        {phone: n for n, phone in enumerate(["pau", *SOUNDS])},
        np.random.default_rng(0),
    )
    graphs = [build_graph([token(*ways) for ways in text], numbers, 2) for text, _ in clips]
    scores = [30 * random.standard_normal((frames, 14), np.float32) for _, frames in clips]
    for graph, score, path in zip(graphs, scores, best_paths(graphs, scores), strict=True):
        expected = best_score_by_loop(graph, score)
        assert (path is None) == np.isinf(expected)
        if path is not None:
            moves = [(a, b) for a, b in itertools.pairwise(path) if a != b]
            assert all(a in graph.sources[b] for a, b in moves)
            total = score[np.arange(len(path)), np.array(graph.densities)[path]].sum()
            assert np.isclose(total - sum(graph.costs[b] for _, b in moves), expected, atol=0.01)


def test_a_flat_start_finds_boundaries_pauses_and_pronunciations():
    random = np.random.default_rng(0)
    spectra = {sound: np.r_[0, random.normal(size=19)] for sound in SOUNDS} | {
        "_": np.r_[-8, np.zeros(19)]
    }
    vocabulary = [("pa",), ("ti",), ("ku",), ("pi", "tu"), ("ka",), ("tapu",)]
    pairs, truths = [], []
    for _ in range(60):
        chosen = [vocabulary[n] for n in random.integers(6, size=5)]
        said = [ways[random.random() < 0.2 and len(ways) - 1] for ways in chosen]
        pauses = [*(random.random(4) < 0.15), True]
        sounds = "_" + "".join(
            word + "_" * int(pause) for word, pause in zip(said, pauses, strict=True)
        )
        lengths = [random.integers(8, 20) + 15 * (sound == "_") for sound in sounds]
        frames = np.repeat([spectra[sound] for sound in sounds], lengths, axis=0)
        pairs.append(
            (
                [token(*ways) for ways in chosen],
                np.float32(frames + random.normal(0, 0.5, frames.shape)),
            )
        )
        truths.append((said, pauses, np.cumsum(lengths)))
    aligner = Aligner(SOUNDS, 3)
    aligner.fit(pairs, 10, 2)
    *found, hopeless = aligner.align([*pairs, (pairs[0][0], pairs[0][1][:9])])
    errors = []
    for alignment, (said, pauses, ends) in zip(found, truths, strict=True):
        assert (["".join(t.phones) for t in alignment.tokens], alignment.pauses) == (said, pauses)
        errors += list(np.cumsum(alignment.durations.sum(axis=1)) - ends)
    assert np.abs(errors).mean() < 3
    assert hopeless is None


def test_a_vowel_that_only_follows_hisses_does_not_take_them_over(data, tmp_path):
    """In "shi", the hiss is the longer part. An even first guess gives some of it to the vowel."""
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for file in (data / "aishell_S0150").glob("*W00[0-6]*"):
        (corpus / file.name).write_bytes(file.read_bytes())
    assert main(["train", str(corpus), "--out", str(tmp_path), "--lang=zh", "--stop-stage=3"]) == 0
    lengths = {"sh": [], "iii": []}
    for path in (tmp_path / "data" / "textgrids").iterdir():
        for start, end, phone in textgrid.openTextgrid(path, False).getTier("phones").entries:
            lengths.get(phone, []).append(end - start)
    assert np.mean(lengths["sh"]) > np.mean(lengths["iii"])
