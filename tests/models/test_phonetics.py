"""The shipped phoneme model says what a phonetics teacher would."""

import itertools

import numpy as np
import pytest
from tract_checks import gap, middle, overlaps, said, tongue

from vtlive.engine import Frames, animate, load_model
from vtlive.phones import CHART, INVENTORIES
from vtlive.tract import CONTACT_MM

CONTEXTS = list(itertools.product("iau", repeat=2))
RATES_MS = [(55, 70), (100, 120), (220, 260)]  # consonant, vowel
TEETH, RIDGE, BEHIND_RIDGE, RETROFLEX = (0, 9.5), (9, 20), (16, 28), (23, 42)
PALATAL, VELAR, UVULAR = (26, 50), (42, 76), (70, 96)


def everywhere(phone, language):
    return [said(a, phone, b, language, *rate) for a, b in CONTEXTS for rate in RATES_MS]


def touches(frames):
    return {name for name in ("LA", "TTCD", "TBCD") if frames.track(name).min() <= CONTACT_MM}


def held(phone, language=None):
    return animate([(phone, 600)], language)[15:16]


@pytest.mark.parametrize(
    ("language", "phones", "degree", "place"),
    [
        ("en", "p b m", "LA", None),
        ("fr", "p b m", "LA", None),
        ("en", "t d n l", "TTCD", RIDGE),
        ("de", "t d n l", "TTCD", RIDGE),
        ("fr", "t d n", "TTCD", TEETH),
        ("es", "t d", "TTCD", TEETH),
        ("en", "tʃ dʒ", "TTCD", BEHIND_RIDGE),
        (None, "ʈ ɳ ɭ", "TTCD", RETROFLEX),
        (None, "c ɲ ʎ", "TBCD", PALATAL),
        ("en", "k ɡ ŋ", "TBCD", VELAR),
        ("fr", "k ɡ", "TBCD", VELAR),
        (None, "q ɴ", "TBCD", UVULAR),
    ],
)
def test_closures_are_made_at_their_own_place_and_no_other(language, phones, degree, place):
    for phone in phones.split():
        for frames in everywhere(phone, language):
            assert touches(frames) == {degree}, phone
            if place:
                where = frames.track(degree.replace("CD", "CL"))[frames.track(degree) <= CONTACT_MM]
                assert place[0] <= np.median(where) <= place[1], phone


@pytest.mark.parametrize(
    ("language", "phones", "degree", "place"),
    [
        ("en", "θ ð", "TTCD", (0, 7)),
        ("es", "θ", "TTCD", (0, 7)),
        ("en", "s z", "TTCD", (7, 18)),
        ("fr", "s z", "TTCD", (7, 18)),
        ("en", "ʃ ʒ", "TTCD", BEHIND_RIDGE),
        ("de", "ç", "TBCD", PALATAL),
        ("es", "x", "TBCD", VELAR),
        ("fr", "ʁ", "TBCD", UVULAR),
    ],
)
def test_fricatives_leave_a_narrow_channel_at_their_place(language, phones, degree, place):
    for phone in phones.split():
        for frames in everywhere(phone, language):
            assert not touches(frames), phone
            assert middle(frames, degree) < 2, phone
            assert place[0] <= middle(frames, degree.replace("CD", "CL")) <= place[1], phone


@pytest.mark.parametrize("phone", "fv")
def test_f_puts_the_lip_to_the_teeth(phone):
    for frames in everywhere(phone, "en") + everywhere(phone, "de"):
        assert gap(frames.contour("lower-lip"), frames.contour("upper-incisor")).min() <= CONTACT_MM
        assert not touches(frames)


BREATHES_EARLY = pytest.mark.xfail(
    strict=True, raises=AssertionError, reason="the velum opens for breath before an English last vowel has ended"
)


@pytest.mark.parametrize("language", [pytest.param("en", marks=BREATHES_EARLY), "fr"])
def test_a_last_vowel_stays_oral(language):
    assert said("t", "i", "", language, 200).track("VEL").max() < 1


def test_a_french_oral_vowel_stays_oral_before_a_pause_and_beside_nasals():
    assert said("t", "o", "", "fr", 200).track("VEL").max() < 1
    assert middle(said("m", "ɛ", "n", "fr", 120), "VEL") < 0.5


def test_the_velum_opens_for_nasals_and_shuts_for_stops():
    for phone, language in [("m", "en"), ("n", "en"), ("ŋ", "en"), ("ɲ", "fr")]:
        assert all(middle(frames, "VEL") > 2 for frames in everywhere(phone, language)), phone
    for vowel, (_, duration_ms) in itertools.product(("ɛ̃", "œ̃", "ɑ̃", "ɔ̃"), RATES_MS):
        assert middle(said("p", vowel, "t", "fr", duration_ms), "VEL") > 2, vowel
    for stop, (a, b), rate in itertools.product("pbtdkɡ", [("a", "i"), ("ɑ̃", "ɔ̃"), ("m", "n")], RATES_MS):
        assert middle(said(a, stop, b, "fr", *rate), "VEL") < 0.1, (a, stop, b)


@pytest.mark.parametrize(("language", "vowels"), [("en", "u ʊ ɔ oʊ"), ("fr", "u o ɔ y ø œ ɔ̃"), ("de", "ʏ ʊ oː")])
def test_rounded_vowels_protrude_5_mm_more_than_i(language, vowels):
    for vowel, (a, b), duration_ms in itertools.product(vowels.split(), ("pt", "ks", "dn"), (90, 150, 400)):
        rounded, spread = (said(a, one, b, language, duration_ms, 90) for one in (vowel, "i"))
        assert middle(rounded, "LP") >= middle(spread, "LP") + 5, (a, vowel, b, duration_ms)


def test_the_lips_round_during_the_gl_of_glue_and_not_of_glee():
    glue, glee = (animate([("", 360), ("ɡ", 72), ("l", 72), (vowel, 250)], "en").track("LP") for vowel in "ui")
    assert (glue[21:28] > glee[21:28] + 4).all()
    assert glee[20:28].max() < load_model("phonemes").rest.track("LP")[0] + 1


def test_vowels_touch_nowhere_and_lie_as_on_the_chart():
    for language in ("en", "fr", "de", "es"):
        for vowel in (phone for phone in INVENTORIES[language] if phone[0] in "iɪyʏeøɛœæaɑɔoʊuʌəɐɝɚ"):
            assert not touches(said("t", vowel, "k", language, 110)[2:-2]), vowel

    def hump(vowel):
        line = held(vowel, "fr").contour("tongue")[0]
        return line[line[:, 1].argmax()]

    for higher, lower in ("ie", "eɛ", "ɛa", "uo", "oɔ", "yø", "øœ"):
        assert hump(higher)[1] > hump(lower)[1], (higher, lower)
    for front, back in ("iu", "yu", "eo", "ɛɔ", "øo"):
        assert hump(front)[0] > hump(back)[0] + 5, (front, back)


def test_the_language_picks_the_accent():
    def x_mm(phone, language, first, end):
        return tongue(held(phone, language), first, end)[..., 0].mean()

    assert x_mm("l", "fr", -32, -24) > x_mm("l", "en", -32, -24) + 5
    assert held("u", "fr").track("LA") < held("u", "en").track("LA")
    assert x_mm("u", "fr", -26, -11) < x_mm("u", "en", -26, -11) - 2
    assert np.array_equal(held("r", "en").contours, held("ɹ", "en").contours)


def test_only_laterals_let_air_past_a_closed_tongue():
    for phone, language in [("l", "en"), ("l", "fr"), ("ʎ", "es"), ("d", "en"), ("n", "fr")]:
        assert all((middle(frames, "lateral") > 0.5) == (phone in "lʎ") for frames in everywhere(phone, language))


def test_affricates_diphthongs_taps_and_trills_move():
    affricate = said("a", "tʃ", "a", "en", 180).track("TTCD")
    assert affricate[2] <= CONTACT_MM < affricate[-2] < 2.5
    diphthong = said("b", "aɪ", "", "en", 300).track("TBCD")
    assert diphthong[3] > diphthong[-2] + 2
    assert 1 <= (animate([("a", 150), ("ɾ", 30), ("a", 150)], "es").track("TTCD") <= CONTACT_MM).sum() <= 3
    for trill, degree in [("r", "TTCD"), ("ʀ", "TBCD"), ("ʙ", "LA")]:
        shut = said("a", trill, "a", None, 200).track(degree) <= CONTACT_MM
        assert (shut[1:] & ~shut[:-1]).sum() >= 3, trill


def test_the_glottis_follows_voicing():
    widths = {phone: middle(said("a", phone, "a", None, 120), "GLO") for phone in "ʔzsh"}
    assert widths["ʔ"] < 0.3 < widths["z"] < 2 < 4 < min(widths["s"], widths["h"])


def test_silence_is_exactly_at_rest_and_touches_nowhere():
    rest = load_model("phonemes").rest
    assert not touches(rest)
    assert rest.track("LA")[0] < 5
    for lookahead_ms in (0, 54, None):
        frames = animate([("", 1000), ("u", 200), ("m", 100), ("", 5000)], lookahead_ms=lookahead_ms)
        assert np.abs(np.delete(frames.contours, np.s_[42:95], 0) - rest.contours).max() < 1e-3


def test_a_held_phone_stays_still():
    for phone in "isɑm":
        assert animate([(phone, 20_000)], "en").contours[60:-20].std(0).max() < 0.05


@pytest.fixture(scope="module")
def chatter():
    random = np.random.default_rng(0)
    runs = []
    for language, phones in [(None, CHART), *INVENTORIES.items()]:
        order = [*random.permutation(phones), *random.permutation(phones)]
        runs.append(animate([(str(phone), random.choice([50, 90, 200])) for phone in order], language))
    return Frames.join(runs)


def test_no_articulator_passes_through_another(chatter):
    assert {pair: depth for pair, depth in overlaps(chatter).items() if depth > 0.3} == {}


def test_tract_variables_are_those_of_the_published_contours(chatter):
    hard, soft, body = chatter.contour("upper-incisor"), chatter.contour("soft-palate"), tongue(chatter, -28, -12)
    measured = {
        "LA": gap(chatter.contour("upper-lip"), chatter.contour("lower-lip")),
        "LP": chatter.contours[:, 1:3, :, 0].max(2).mean(1),
        "TTCD": gap(tongue(chatter, -9, 4), hard),
        "TBCD": np.minimum(gap(body, hard), gap(body, soft)),
        "VEL": gap(soft, chatter.contour("pharynx")),
    }
    errors = {name: np.abs(chatter.track(name) - values) for name, values in measured.items()}
    assert {
        name: error.max() for name, error in errors.items() if np.percentile(error, 99) > 0.5 or error.max() > 2
    } == {}
