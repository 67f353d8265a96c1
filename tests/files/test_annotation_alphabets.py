import re

import pytest
from annotation_samples import textgrid

from vtlive.errors import VtliveError
from vtlive.phones.alphabets import trigraphs_to_ipa


def written(labels, suffix):
    spans = [(at / 10, (at + 1) / 10, label) for at, label in enumerate(labels.split())]
    if suffix == "TextGrid":
        return textgrid({"phones": spans})
    line = {"lab": "{0} {1} {2}\n", "csv": "{2},100\n", "pho": "{2} 100\n"}[suffix]
    return "phone,duration_ms\n" * (suffix == "csv") + "".join(line.format(*span) for span in spans)


@pytest.fixture
def sounds(read):
    def sounds(labels, suffix="lab", **options):
        return " ".join(symbol for symbol, _ in read(f"a.{suffix}", written(labels, suffix), **options) if symbol)

    return sounds


@pytest.mark.parametrize(
    ("labels", "language", "expected"),
    [
        ("S I p", None, "ʃ ɪ p"),
        ("S i: p", None, "ʃ iː p"),
        ("h @ l @U", None, "h ə l əʊ"),
        ("T I N k", "en", "θ ɪ ŋ k"),
        ("k ae t", None, "k æ t"),
        ("h eh l ow", None, "h ɛ l oʊ"),
        ("m aa m", "en", "m ɑ m"),
        ("M AA M", None, "m ɑ m"),
        ("b e d @", "en-gb", "b ɛ d ə"),
        ("b o~ Z u R", "fr", "b ɔ̃ ʒ u ʁ"),
        ("n y a Z", "fr", "n y a ʒ"),
        ("l y n", None, "l y n"),
        ("? a: b @ n t", None, "ʔ aː b ə n t"),
        ("Q a x t U N", "de", "ʔ a x t ʊ ŋ"),
        ("p e r o sil p e rr o", "es", "p e ɾ o p e r o"),
        ("T e r o sil a J o", "es", "θ e ɾ o a ɲ o"),
        ("p e 4 o sil p e r o", "es", "p e ɾ o p e r o"),
        ("p e r o", "es", "p e r o"),
        ("k a f f E1", "it", "k a f f ɛ"),
        ("m E L k", "nl", "m ɛ ɫ k"),
        ("s' a n o sil m I", "pl", "ɕ a n o m ɨ"),
        ("y u k i sil h o N", "ja", "j u k i h o ɴ"),
        ("k i cl t e sil j u sh I", "ja", "k i t e dʑ u ɕ i̥"),
        ("s o r a", "ja", "s o ɾ a"),
        ("v Y 6 d @ sil ? a: l", "de", "v ʏ ɐ d ə ʔ aː l"),
        ("? a: l", "de", "ʔ aː l"),
        ("t aa l o", "fi", "t aa l o"),
        (r"\ng \ct\:f t\^h \ef\~^", None, "ŋ ɔː tʰ ɛ̃"),
        (r"r\ E d J\_< a", None, "ɹ ɛ d ʄ a"),
        ("SIL_S k_b ae_i t_e <eps> oov_S ah_s !SIL", None, "k æ t ʌ"),
        ("sil K_B AE1_I T_E <unk>_S sp", None, "k æ t"),
        ("f u j i", "ja", "ɸ u dʑ i"),
        ("T I N", "en", "θ ɪ ŋ"),
        ("? I C", "de", "ʔ ɪ ç"),
        ("? a x t", "de", "ʔ a x t"),
        ("h Q t d Q g", "en-gb", "h ɒ t d ɒ ɡ"),
        ("S t u d i:", "de", "ʃ t u d iː"),
        ("S I b a", "pl", "ʃ ɨ b a"),
        ("m a S i n", "fr", "m a ʃ i n"),
        ("m a N g o", None, "m a ŋ ɡ o"),
        ("s I N", None, "s ɪ ŋ"),
        ("d ey", None, "d eɪ"),
        ("t y ø p æ i v æ", None, "t y ø p æ i v æ"),
        ("ɕ y e ʂ ə ŋ", None, "ɕ y e ʂ ə ŋ"),
        ("t_s a t_S a", None, "t͡s a t͡ʃ a"),
    ],
)
def test_labels_with_evidence_are_read(sounds, labels, language, expected):
    assert sounds(labels, language=language) == expected


@pytest.mark.parametrize(
    ("labels", "language", "cause"),
    [
        ("P a p a", None, "'P'.*capital"),
        ("sil T o m sil S a m", "en", "'T', 'S'.*capital"),
        ("S a", "fr", "capital"),
        ("R E d 3`", "en", "'R'"),
        ("M a r e", "it", "capital"),
        ("A k i", "ja", "capital"),
        ("h ao", None, "'ao'"),
        ("A n n a", None, "capital"),
        ("N I N A", None, "capital"),
        ("N I N A", "es", "capital"),
        ("m a M a", None, "'M'"),
        ("b E L", "en", "'L'.*not one of en"),
        ("k aa s", None, "'aa'"),
        ("k aa s", "nl", "'aa'"),
        ("b oo m", "nl", "'oo'"),
        ("b oe k", None, "'oe'"),
        ("h ui s", "nl", "'ui'"),
        ("y u k i", None, "'y'"),
        ("h o N d a", None, "'N'"),
        ("k o N j a", "ja", "'j'"),
        ("j a m a N", "ja", "'j'"),
        ("G u t e n T a g", None, "capital"),
        ("H o l a A n a", None, "capital"),
        ("D a s i s t E v a", "de", "capital"),
        ("T a: k", "de", "capital"),
        ("I a m S a m", "en", "capital"),
        ("l a S e i n e", "fr", "capital"),
        ("S o n o E v a", "it", "capital"),
        ("N O T", "en", "capital"),
        ("g e N k i d e s U k a", None, "'U'.*romaji"),
        ("g e N k i d e s U k a " * 30, None, "'U'.*romaji"),
        ("d aa r sil w ey", None, "'aa', 'ey'"),
        ("m y u z ɪ k", None, "'y'"),
        ("y a ɕ i", None, "'y'"),
        ("y ɛ s", "en", "'y'"),
        ("m u y", "es", "'y'"),
        ("c a t", None, "'c'"),
        ("š u m", None, "'š'"),
        ("n i3 h ao3", None, "tone"),
        ("m a1 m a5", "zh", "tone"),
        ("b ao1", None, "'ao1'"),
        ("b ao", "zh", "'ao'"),
        ("x i n", None, "'x'"),
        ("j i a", "zh", "'j'"),
        ("r o1 m a", None, "stress"),
        ("p e r o sil p e rr o", None, "'r', 'rr'"),
        ("Q a x t U N", None, "'Q'"),
        ("m E L k", None, "'L'"),
    ],
)
def test_labels_that_could_be_meant_otherwise_name_the_choices(sounds, labels, language, cause):
    with pytest.raises(VtliveError, match=f"{cause}.*--alphabet.*--phone-map"):
        sounds(labels, language=language)


def test_romaji_with_no_language_is_told_which(sounds):
    with pytest.raises(VtliveError, match=r"'sh'.*--language ja"):
        sounds("m a r e: sh i a")


@pytest.mark.parametrize("labels", ["b ?~ ? u ?", "b o~ ? u ?"])
def test_a_tilde_outlives_the_ipa_beside_it(sounds, labels):
    with pytest.raises(VtliveError, match="lost in saving"):
        sounds(labels, language="fr")


def test_a_stated_alphabet_is_taken_at_its_word(sounds):
    assert sounds("M a r ? ?", alphabet="xsampa", language="es") == "ɯ a r ʔ ʔ"


def test_a_format_or_a_heading_is_evidence(sounds, read):
    assert sounds("_ S a l _", "pho") == "ʃ a l"
    assert sounds("p e r o", "pho", language="es") == "p e ɾ o"
    assert read("a.csv", "ipa,duration_ms\nc,90\naa,90\n") == [("c", 90), ("aa", 90)]
    assert read("a.csv", "X-SAMPA,duration_ms\nS,90\nu,90\n") == [("ʃ", 90), ("u", 90)]
    assert read("a.TextGrid", textgrid({"MAU": [(0, 0.1, "?"), (0.1, 0.2, "a")]})) == [("ʔ", 100), ("a", 100)]


@pytest.mark.parametrize("suffix", ["lab", "TextGrid", "csv", "pho"])
@pytest.mark.parametrize(
    "labels", ["f ? ?", "sil k ? t", "? ? ?", "S ? t", "m u? n", "k æ ?", "ð ? s", "\ufffd i", "Êƒ Éª p", "d É™ ?"]
)
def test_ipa_that_was_lost_in_saving_is_refused(sounds, labels, suffix):
    with pytest.raises(VtliveError, match="lost in saving"):
        sounds(labels, suffix)


@pytest.mark.parametrize("labels", ["sil spn sil", "<unk> sp <UNK>", "oov_S", "SIL SPN_S"])
def test_a_file_of_unknown_words_says_so(sounds, labels):
    with pytest.raises(VtliveError, match="knew none of the words"):
        sounds(labels)


def test_trigraphs_are_those_of_praat():
    call = pytest.importorskip("parselmouth.praat").call
    signs = [chr(code) for code in range(33, 127)]
    known = [text for a in signs for b in signs if trigraphs_to_ipa(text := f"\\{a}{b}") != text]
    grid = call("Create TextGrid", 0, 1, "a", "")
    call(grid, "Set interval text", 1, 1, " ".join(known))
    call(grid, "Convert to Unicode")
    assert len(known) > 100
    assert trigraphs_to_ipa(" ".join(known)) == re.sub("ε", "ɛ", call(grid, "Get label of interval", 1, 1))
