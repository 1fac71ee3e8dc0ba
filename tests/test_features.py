import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.text.features import FeatureLayout, describe
from dfsmn_tts.text.positions import frame_positions
from dfsmn_tts.text.utterances import MAX_PHONES, place_pauses, utterances


def tokens_of(english, text):
    return [token for word in english.words(text) for token in word.tokens]


def test_contexts(english):
    phones = describe(tokens_of(english, "Hello, the cat?"), [True, False, True])
    assert phones.names == "pau HH AH L OW pau DH AH K AE T pau".split()
    assert phones.tokens == [-1, 0, 0, 0, 0, -1, 1, 1, 2, 2, 2, -1]
    first, last = ({k: v for k, v in phones.contexts[n]._asdict().items() if v} for n in (3, 9))
    assert first == {
        **{"accent": 2, "previous_accent": 1, "syllable_phones_to_go": 1, "word_syllables_done": 1},
        **{"phrase_syllables_done": 1, "break_before": 1, "break_after": 1},
    }
    assert last == {
        **{
            "accent": 2,
            "previous_accent": 1,
            "syllable_phones_done": 1,
            "syllable_phones_to_go": 1,
        },
        **{"phrase_syllables_done": 1, "previous_function_word": 1, "break_after": 1},
        **{"phrase_words_done": 1, "phrase_ends_sentence": 1, "phrase_ends_question": 1},
        "phrases_done": 1,
    }


def test_a_stored_layout_gives_the_same_bounded_features(english):
    layout = FeatureLayout.standard(english.phone_classes, english.accents)
    stored = FeatureLayout.from_dict(json.loads(json.dumps(layout.as_dict())))
    tokens = tokens_of(english, "internationalization and so on " * 8)
    phones = describe(tokens, place_pauses(tokens))
    features = stored.encode(phones)
    np.testing.assert_array_equal(features, layout.encode(phones))
    assert (features.shape, features.min(), features.max()) == (
        (len(phones.names), layout.size),
        0,
        1,
    )


def test_positions_skip_empty_states_and_fill_the_last_step():
    phones, positions = frame_positions(np.array([[1, 0, 1], [0, 0, 0], [2, 1, 0]]), 2)
    assert phones.tolist() == [0, 0, 2, 2, 2, 2]
    assert positions[:, :3].argmax(axis=1).tolist() == [0, 2, 0, 0, 1, 1]
    np.testing.assert_allclose(positions[:5, 4], [1 / 4, 3 / 4, 1 / 6, 3 / 6, 5 / 6])


@given(
    st.lists(
        st.sampled_from(["the", "elephant", "and", "ran,", "9" * 90]), min_size=1, max_size=150
    )
)
def test_utterances_are_bounded_and_lose_nothing(english, words):
    tokens = tokens_of(english, " ".join(words))
    cut = list(utterances(enumerate(tokens), lambda *_: False))
    assert [pair for utterance in cut for pair in utterance] == list(enumerate(tokens))
    assert all(sum(len(token.phones) for _, token in utterance) <= MAX_PHONES for utterance in cut)


def test_a_long_phrase_gets_a_pause_between_its_clauses(english):
    text = "we walked and talked all the way home along the beautiful river"
    text += " because nobody had remembered the tickets"
    tokens = tokens_of(english, text)
    assert [t.spoken for t, pause in zip(tokens, place_pauses(tokens), strict=True) if pause] == [
        "river"
    ]
