import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dfsmn_tts import Audio
from dfsmn_tts.errors import TextError


@pytest.fixture
def say(voice):
    return lambda body, **settings: voice.synthesize(
        f"<speak>{body}</speak>", ssml=True, **settings
    )


def during(audio, values, word):
    return values[
        int(word.start_s / audio.duration_s * len(values)) : int(
            word.end_s / audio.duration_s * len(values)
        )
    ]


def test_plain_text_in_speak_sounds_the_same(voice):
    source = '\n<?xml version="1.0"?>\n<speak xmlns="http://www.w3.org/2001/10/synthesis"'
    source += ' xml:lang="en-US">\n\n  Café &amp;\n\n tea, $5.</speak>'
    audio = voice.synthesize(source, ssml=True)
    np.testing.assert_array_equal(audio.samples, voice.synthesize("Café & tea, $5.").samples)
    assert [source[word.start : word.end] for word in audio.words] == ["Café", "&amp;", "tea", "$5"]


def test_plain_text_is_never_taken_for_ssml(voice):
    assert voice.synthesize('<speak>Hi <break time="9s"/> there</speak>').duration_s < 3


@pytest.mark.parametrize("before", ["Wait", "Wait,", "Wait."])
@pytest.mark.parametrize(("time", "seconds"), [("20ms", 0.02), ("250ms", 0.25), ("3.3s", 3.3)])
@pytest.mark.parametrize("speed", [0.5, 2])
def test_a_break_is_as_long_as_asked(say, before, time, seconds, speed):
    first, second = say(f'{before} <break time="{time}"/> now.', speed=speed).words
    assert second.start_s - first.end_s == pytest.approx(seconds, abs=0.005)


def test_breaks_at_the_ends_and_alone(say):
    audio = say('<break time="1s"/>Hello<break time="1s"/><break time="500ms"/>')
    assert (audio.words[0].start_s, audio.duration_s - audio.words[0].end_s) == pytest.approx(
        (1, 1.5)
    )
    assert say('<break time="2s"/>').duration_s == 2
    first, second = say('one, <break strength="none"/> two').words
    assert first.end_s == second.start_s


def test_structure_ends_sentences_and_paragraphs(say):
    a, b, c = say("<p><s>One</s><s>two</s></p><p>three</p>").words
    assert (b.start_s - a.end_s, c.start_s - b.end_s) == pytest.approx((0.48, 0.9))


def test_prosody_changes_only_its_own_words(say):
    usual = say("We were mowing all morning")
    changed = say(
        'We were <prosody rate="50%" pitch="+6st" volume="-12dB">mowing</prosody> all morning'
    )

    def ratios(number):
        measures = []
        for audio in (changed, usual):
            word = audio.words[number]
            pitch, level = (
                np.median(during(audio, audio.f0_hz, word)),
                during(audio, audio.samples, word).std(),
            )
            measures.append(np.array([word.end_s - word.start_s, pitch, level]))
        return measures[0] / measures[1]

    assert ratios(2) == pytest.approx([2, 1.41, 0.25], rel=0.25)
    assert ratios(4) == pytest.approx([1, 1, 1], rel=0.1)


def test_emphasis_lengthens(say):
    assert (
        say('<emphasis level="strong">never</emphasis>').duration_s > 1.1 * say("never").duration_s
    )


@pytest.mark.parametrize(
    ("body", "spoken"),
    [
        ('<say-as interpret-as="characters">ab1</say-as>', "a b one"),
        ('<say-as interpret-as="cardinal">1984</say-as>', "one thousand nine hundred eighty four"),
        ('<say-as interpret-as="ordinal">3</say-as>', "third"),
        ('<say-as interpret-as="digits">120</say-as>', "one two zero"),
        ('<say-as interpret-as="telephone">5550142</say-as>', "five five five zero one four two"),
        (
            '<say-as interpret-as="date" format="dmy">1/2/2020</say-as>',
            "february first twenty twenty",
        ),
        ('<say-as interpret-as="time">3:05pm</say-as>', "three oh five p m"),
        ('the <sub alias="World Wide Web">WWW</sub>.', "the world wide web"),
        ('<audio src="http://localhost/a.wav"><desc>unsaid</desc>fallback</audio>', "fallback"),
        ("$<emphasis>5</emphasis>", "five dollars"),
    ],
)
def test_readings(say, body, spoken):
    assert " ".join(word.spoken for word in say(body).words) == spoken


@pytest.mark.parametrize(
    "attributes", ['ph="təˈmɑːtoʊ"', 'alphabet="arpabet" ph="T AH0 M AA1 T OW0"']
)
def test_phoneme(say, attributes):
    (word,) = say(f"<phoneme {attributes}>tomato</phoneme>").words
    assert (word.text, " ".join(word.phones)) == ("tomato", "T AH0 M AA1 T OW0")


def test_marks(voice):
    source = '<speak><mark name="a"/>One <mark name="b"/><break time="1s"/>'
    source += '<mark name="c"/> two <mark name="d"/></speak>'
    audio = Audio.join(voice.stream(source, ssml=True))
    one, two = audio.words
    assert dict(audio.marks) == pytest.approx(
        {"a": one.start_s, "b": one.end_s, "c": two.start_s, "d": two.end_s}
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<speak>\n  a <b</speak>", "line 2, column 7"),
        ("Hello", "inside <speak>"),
        ("<p>Hi</p>", "outermost"),
        ('<speak>é <break time="soon"/></speak>', "line 1, column 10: time='soon'"),
        ('<speak><break time="61s"/></speak>', "at most 60 s"),
        ("<speak><brake/></speak>", "<brake> is not"),
        ("<speak><sub>x</sub></speak>", "alias"),
        ('<speak><prosody rate="quick">x</prosody></speak>', "x-fast"),
        ('<speak><phoneme alphabet="arpabet" ph="QQ">x</phoneme></speak>', "QQ"),
        ('<!DOCTYPE s [<!ENTITY a "aaaa">]><speak>&a;</speak>', "entities"),
        ('<!DOCTYPE s [<!ENTITY a SYSTEM "secret.txt">]><speak>&a;</speak>', "entities"),
        ("<speak>" + "<s>" * 200, "nest"),
    ],
)
def test_errors_give_their_place_before_any_audio(voice, source, message):
    with pytest.raises(TextError, match=r"SSML line \d+, column \d+") as caught:
        voice.stream(source, ssml=True)
    assert message in str(caught.value)


ELEMENTS = ["p", "s", "emphasis", 'prosody rate="x-fast" volume="silent"', 'prosody pitch="+90%"']
LEAVES = [
    "hi",
    " é 3.",
    ", ",
    "&lt;",
    '<break time="0s"/>',
    "<break/>",
    '<mark name="m"/>',
    '<sub alias="a b"/>',
]
bodies = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag.split()[0]}>",
        st.sampled_from(ELEMENTS),
        st.lists(inner, max_size=4),
    ),
    max_leaves=10,
)


@given(bodies)
def test_any_document_keeps_its_marks_in_order_within_the_audio(voice, body):
    audio = voice.synthesize(f"<speak>{body} end</speak>", ssml=True)
    times = [mark.time_s for mark in audio.marks]
    assert len(times) == body.count("<mark")
    assert all(a <= b + 0.011 for a, b in zip([0, *times], [*times, audio.duration_s], strict=True))
    assert np.isfinite(audio.samples).all()


@pytest.mark.parametrize(
    ("inside", "spoken"),
    [
        ("<w>foo</w><w>bar</w><voice>one</voice><voice>two</voice>", "foo bar one two"),
        (
            '<par><bookmark mark="a"/><prosody amazon:max="2s" rate="0%">Hi</prosody></par>',
            "hi",
        ),
        ('<say-as interpret-as="expletive">darn</say-as>', "beep"),
        (
            '<say-as interpret-as="date" format="ddmmyyyy">15032024</say-as>',
            "march fifteenth twenty twenty four",
        ),
        ('<say-as interpret-as="fraction">3+1/2</say-as>', "three and a half"),
        ("<say-as interpret-as='time'>1'21\"</say-as>", "one minute twenty one seconds"),
        ('<say-as interpret-as="number_digit">12</say-as>', "one two"),
    ],
)
def test_what_other_engines_documents_write(voice, inside, spoken):
    words = voice.synthesize(f"<speak>{inside}</speak>", ssml=True).words
    assert " ".join(word.spoken for word in words) == spoken


def test_zero_percent_changes_nothing_and_phones_come_in_any_alphabet(voice):
    def said(inside):
        return voice.synthesize(f"<speak>{inside}</speak>", ssml=True)

    assert (said('<prosody rate="0%" volume="0%">Hi</prosody>').samples == said("Hi").samples).all()
    for alphabet, phones in (("ipa", "ˈbɜ˞d"), ("x-sampa", "&quot;b3`d")):
        (word,) = said(f'<phoneme alphabet="{alphabet}" ph="{phones}">x</phoneme>').words
        assert word.phones == ["B", "ER1", "D"]
