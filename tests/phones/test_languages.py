import os
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import espeakng_loader
import pytest

from vtlive.errors import VtliveError
from vtlive.phones import PAUSE, accent_of, espeak_data, parse_phone, parse_phones, spell
from vtlive.phones import read_aloud as reader
from vtlive.phones.espeak import synthesize
from vtlive.phones.speak import speak
from vtlive.phones.voices import VOICES

# Each word, then its phones.
WORDS = {
    "ru": """мать m a tʲ, щи ɕː i, жить ʐ ɨ tʲ, цирк t͡s ɨ r k, чай t͡ɕ a j, молоко m ə ɫ ɐ k o, люблю lʲ ʉ b lʲ ʉ,
        соль s o lʲ, только t o lʲ k ə, день dʲ e nʲ, кровь k r o fʲ, дверь d vʲ e rʲ, семья sʲ ɪ mʲ j a,
        язык j ɪ z ɨ k, съезд s j e s t, мышь m ɨ ʂ, 0 n o lʲ, 7 sʲ e mʲ, красная k r a s n ə j ə, моя m ɐ j a,
        объявление ɐ b j ɪ v lʲ e nʲ ɪ j ɪ, часовой t͡ɕ ɪ s ɐ v o j, Еще j ɪ ɕː ɵ, пошел p ɐ ʂ o ɫ, все f sʲ e""",
    "pl": """szczęście ʂ t͡ʂ ɛ ɲ ɕ t͡ɕ ɛ, cześć t͡ʂ ɛ ɕ t͡ɕ, rzeka ʐ ɛ k a, trzy t ʂ ɨ, czy t͡ʂ ɨ, dzwon d͡z v ɔ n,
        dźwięk d͡ʑ v j ɛ ŋ k, kiedy kʲ ɛ d ɨ, nie ɲ ɛ""",
    "zh": """你好 n i x aʊ, 是 ʂ ɻ̩, 吃 ʈ͡ʂʰ ɻ̩, 学 ɕ ɥ ɛ, 日 ʐ ɻ̩, 四 s ɹ̩, 中国 ʈ͡ʂ ʊ ŋ k w o, 去 t͡ɕʰ y, 天 tʰ j ɛ n,
        月 ɥ ɛ, 喝 x ɤ, 女儿 n y ə ɻ, 我儿子 w o ə ɻ t͡s ɹ̩""",
    "hi": """टमाटर ʈ ə m aː ʈ ə ɾ, भारत bʰ aː ɾ ə t, लड़का l ə ɽ k aː, पढ़ना p ə ɽʱ n aː, पक्का p ə kː aː,
        छोटा tʃʰ oː ʈ aː, पट्टी p ə ʈː i, हाँ h ã, आँख ãː kʰ, पहला p ə h l aː, महल m ə h ə l,
        ऩ n ə, ज़रूर z ə ɾ uː ɾ""",
    "ar": """صباح sˤ a b aː ħ, قلب q a l b, عين ʕ a j n, حب ħ u bː, ضرب dˤ a r b, ظهر ðˤ u h r, ذهب ð a h a b,
        طَالِب tˤ ɑː l i b""",
    "yue": "香港 h œː ŋ k ɔː ŋ, 食飯 s ɪ k̚ f aː n",
    "vi": "thức tʰ ɨ k, ba ɓ aː, việc v i ɛ k",
    "it": """pizza p i t͡sː a, terra t ɛ rː a, cuore k w ɔ r e, paura p a u r a, anche a ŋ k e, figlio f i ʎː o,
        azione a t͡sː j o n e""",
    "pt": "mundo m ũ d ʊ, não n ɐ̃ ʊ̃, carta k a ɾ t ɐ, família f ɐ m i l j ɐ, azul ɐ z u ɫ",
    "pt-BR": "leite l eɪ tʃ i, sol s ɔ w, filho f i ʎ ʊ, mulher m u ʎ ɛ ɾ, família f ɐ m i l j ɐ",
    "cs": "řeka r̝ e k a, hora ɦ o r a",
    "sk": "medzi m e d͡z i",
    "sv": """kök ɕ øː k, barn b ɑː ɳ, bord b uː ɖ, kort k ɔ ʈ, gjort j uː ʈ, pärla p ɛ ɭ a, först f œ ʂ ʈ,
        tårtbit t oː ʈ b iː t, stortå s t uː ʈ oː, torsdag t uː ʂ ɖ ɑː ɡ""",
    "fi": "kukka k u kː a, tuuli t uː l i",
    "hu": "magyar m ɒ ɟ ɒ r",
    "lt": "labas ɫ a b a s",
    "mk": "ќерка c e r k a",
    "ka": "წყალი t͡sʼ qʼ a l i",
    "ky": "жол dʒ o l, тоо t oː",
    "fa": "قلب ɢ æ l b, مُعَلِّم m o ʔ æ l l e m",
    "ml": "മഴ m ɐ ɻ ɐ",
    "te": "ఎడమ j e ɖ a m a",
    "ur": "لڑکا l ə ɽ k aː, مُحَبَّت m ʊ h a bː a t, اچّھا a tʃ tʃʰ aː",
    "nl": "erwt ɛ r t",
    "en-gb": "value v æ l j uː, milk m ɪ ɫ k",
    "fr": "trouer t ʁ u e, trois t ʁ w a",
    "en": "ﬁne f aɪ n, π p aɪ, but\xadter b ʌ ɾ ɚ",
    "de": "π p i",
}


def symbols(text, language, rate=2.5):
    sounds = reader.read_aloud(text, language, rate)[1]
    return [parse_phone(label, "ipa", language).symbol for sound in sounds for label in sound.labels if label]


@pytest.mark.parametrize("language", WORDS)
def test_words_have_their_standard_phones(language):
    for word, *phones in map(str.split, unicodedata.normalize("NFC", WORDS[language]).split(",")):
        assert symbols(word, language) == phones, word


VOWELLED_ARABIC = """
    سُكَّر sˈukːar
    مُعَلِّم muʕˈallim
    الشَّمْس ʔaʃʃˈams
    السَّلَامُ ʔassalˈaːmu
    اللّٰه ʔallˈaːh
    بِالسَّيَّارَة bissajːˈaːra
    بِالْكِتَاب bilkitˈaːb
    الْقَمَر alqˈamar
    الرَّجُل ʔarrˈadʒul
    وَالِد wˈaːlid
    بَيْت bˈajt
    بُيُوت bujˈuːt
    أَوَّل ʔˈawːal
    هِيَ hˈija
    قُوَّة qˈuwːa
    حَارّ ħˈaːrr
    شُكْراً ʃˈukran
    كَتَبُوا kˈatabuː
    مَدْرَسَة mˈadrasa
"""


@pytest.mark.parametrize(("word", "ipa"), [line.split() for line in VOWELLED_ARABIC.strip().splitlines()])
def test_vowelled_arabic_is_read_with_the_shadda_before_or_after_its_vowel(word, ipa):
    normal = unicodedata.normalize("NFC", word)
    for text in {normal, re.sub("([\u064b-\u0650])\u0651", "\u0651\\1", normal)}:
        assert speak(text, "ar", 2.5).transcription == ipa


@pytest.mark.parametrize(("text", "language"), [("щи и чай", "ru"), ("吃饭", "zh"), ("cześć", "pl"), ("बच्चा", "hi")])
def test_the_phones_survive_being_written_and_cover_the_sound(text, language):
    speech = speak(text, language)
    phones = [timed.phone for timed in speech.phones if timed.phone is not PAUSE]
    assert parse_phones(speech.transcription, "ipa", language) == phones
    assert [parse_phone(spell(phone), "ipa", language) for phone in phones] == phones
    assert sum(timed.duration_ms for timed in speech.phones) == pytest.approx(len(speech.samples) / 22.05)


@pytest.mark.parametrize("language", VOICES)
def test_every_voice_reads_numbers(language):
    assert len(symbols("0 1 2 3 4 5 6 7 8 9 10 12 20 100 1000", language)) > 30


def test_the_docs_list_the_languages():
    table = (
        (Path(__file__).parents[2] / "docs/phones.md").read_text("utf-8").partition("| Script |")[2].split("\n\n")[0]
    )
    listed = set(" ".join(re.findall("`(.*?)`", table)).split()) - {"language", "zh", "zh-HK"}
    assert listed == {code.split("-")[0] for code in VOICES}


def test_slow_speech_has_no_pause_between_vowels():
    assert speak("día", "es", 0.5).transcription == "dˈia"
    assert "ʔ" not in speak("Versionsnummer", "de").transcription


@pytest.mark.parametrize(
    ("text", "language", "message"),
    [
        ("hello 你好", "en", "'你好' in 'en'.*--language"),
        ("привет", "en", "cyrillic"),
        ("καλημέρα", "fr", "greek"),
        ("Nguyễn", "en", "circumflex and tilde"),
        ("privet", "ru", "latin"),
        ("за́мок", "ru", "acute"),
        ("їжа", "ru", "letter yi"),
        ("nǐ hǎo", "zh", "latin"),
        ("兄", "zh", "'兄'.*another language"),
        ("你在哪儿", "zh", "'哪儿'.*erhua"),
        ("一点儿", "zh", "'点儿'.*erhua"),
        ("好玩儿", "zh", "'玩儿'.*erhua"),
        ("這兒", "zh", "erhua"),
        ("سكّر", "ar", "vowel marks"),
        ("مرحبا", "ar", "vowel marks"),
        ("ng'ombe", "sw", "write ng"),
    ],
)
def test_text_that_would_be_misread_is_refused(text, language, message):
    with pytest.raises(VtliveError, match=message):
        speak(text, language)


@pytest.mark.parametrize("language", ["ja", "ko", "he", "th", "my", "uk", "da", "no", "aa"])
def test_a_language_that_is_not_read_is_refused_by_name_but_still_serves_annotations(language):
    with pytest.raises(VtliveError, match=f"'{language}'.*--ipa"):
        speak("1", language)
    assert accent_of(language).code == language


@pytest.mark.parametrize("symbol", ["ph", "r.", 'u"', "A", "a4", "?", "-"])
def test_a_symbol_that_is_not_understood_is_an_error(symbol, monkeypatch):
    samples, (first, *rest) = synthesize("la", "es", 1)
    monkeypatch.setattr(reader, "synthesize", lambda *_: (samples, [first._replace(ipa=symbol), *rest]))
    with pytest.raises(VtliveError, match=f"'la'.*{re.escape(symbol)}"):
        speak("la", "es")


@pytest.mark.skipif(sys.platform == "win32", reason="links take a privilege")
def test_the_data_opens_from_a_long_accented_path_and_nothing_is_left(tmp_path):
    data = tmp_path / ("Zoë" * 60) / "espeak-ng-data"
    data.parent.mkdir()
    data.symlink_to(espeakng_loader.get_data_path())
    program = f"""
import espeakng_loader
espeakng_loader.get_data_path = lambda: {str(data)!r}
from vtlive.phones.espeak import transcribe
assert transcribe("sa", "es").split() == ["s", "ˈa"]
"""
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"TMPDIR": str(data.parent)})
    assert list(data.parent.iterdir()) == [data]
    assert (data / "phontab").exists()


def test_a_path_that_fits_is_used_as_it_is():
    assert espeak_data.openable_path(Path("data")) == b"data"
