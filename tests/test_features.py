import msgspec
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts.text.features import FeatureLayout, describe
from dfsmn_tts.text.phrasing import place_pauses
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.text.utterances import MAX_PHONES, utterances
from dfsmn_tts.training.data.pauses import PauseHabits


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
    layout = FeatureLayout.standard(english.phone_classes(), english.accents)
    stored = msgspec.json.decode(msgspec.json.encode(layout), type=FeatureLayout)
    tokens = tokens_of(english, "internationalization and so on " * 8)
    phones = describe(tokens, [False] * len(tokens))
    features = stored.encode(phones)
    np.testing.assert_array_equal(features, layout.encode(phones))
    assert (features.shape, features.min(), features.max()) == (
        (len(phones.names), layout.size),
        0,
        1,
    )


def test_positions_skip_empty_states_and_fill_the_last_step():
    phones, positions = PositionLayout(states=3).encode(
        np.array([[1, 0, 1], [0, 0, 0], [2, 1, 0]]), 2
    )
    assert phones.tolist() == [0, 0, 2, 2, 2, 2]
    assert positions[:, :3].argmax(axis=1).tolist() == [0, 2, 0, 0, 1, 1]
    np.testing.assert_allclose(positions[:5, 3], [1 / 2, 1 / 2, 1 / 4, 3 / 4, 1 / 2])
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


def paused_after(english, text, habits):
    tokens = tokens_of(english, text)
    pauses = place_pauses(tokens, habits.weights())
    return [token.spoken for token, pause in zip(tokens[:-1], pauses, strict=False) if pause]


def test_a_speaker_of_whom_nothing_is_known_pauses_at_commas_and_between_long_clauses(english):
    text = "Well, we walked and talked all the way home along the beautiful river"
    text += " because nobody had remembered the tickets"
    assert paused_after(english, text, PauseHabits()) == ["well", "river"]


def test_pauses_are_learned_from_the_speaker(english):
    """This one runs on after a first word, and stops at any other comma."""
    habits = PauseHabits()
    for opening in ["Oh", "No", "So", "Yes"] * 10:
        tokens = tokens_of(english, f"{opening}, the ferry had already left, and we went home.")
        habits.add(tokens, [token.spoken in ("left", "home") for token in tokens])
    text = "Well, nobody remembered it, and they laughed."
    assert paused_after(english, text, habits) == ["it"]
