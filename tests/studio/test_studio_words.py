import re

import pytest

from vtlive.errors import VtliveError
from vtlive.studio.practice_target import Models, chart_entry, demonstrate, is_r, target_of
from vtlive.studio.word_lists import LISTS, ListedWord, read_word_list

TABLE = [ListedWord("carrot", "", "r"), ListedWord("café", "kæˈfeɪ", "k")]


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        (b"red\r\n\r\nice cream\r\nword\r\n", [ListedWord("red"), ListedWord("ice cream"), ListedWord("word")]),
        (b"red, wed\nring, wing\n", [ListedWord("red"), ListedWord("wed"), ListedWord("ring"), ListedWord("wing")]),
        (b"1. red\n2) ring\n- rose\n", [ListedWord("red"), ListedWord("ring"), ListedWord("rose")]),
        ("cafe\u0301\nice\xa0cream\n".encode(), [ListedWord("café"), ListedWord("ice cream")]),
        ("Word\ncafé\n".encode("cp1252"), [ListedWord("café")]),
        ("1\tred\t/ɹɛd/\n".encode("utf-16"), [ListedWord("red", "ɹɛd")]),
        ("word,ipa,sound\ncarrot,,r\ncafé,/kæˈfeɪ/,k\n".encode("utf-8-sig"), TABLE),
        ("Week 3;;;\n;;;\nTarget sound;Level;Word;IPA\nr;1;carrot\nk;2;café;kæˈfeɪ\n;;;\n".encode(), TABLE),
    ],
)
def test_word_lists_as_people_save_them(tmp_path, content, entries):
    (path := tmp_path / "words.csv").write_bytes(content)
    assert read_word_list(path) == entries


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"\n", "0 words"),
        ("a.xlsx", b"PK", "save it as CSV"),
        ("a.txt", b"red\n" * 5001, "5,000"),
        ("a.txt", b"r" * 99, "80 characters"),
    ],
    ids=["empty", "workbook", "many", "long"],
)
def test_a_list_that_cannot_be_used_says_why(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(VtliveError, match=f"{name}.*{message}"):
        read_word_list(path)


def test_every_bad_row_is_named(tmp_path):
    rows = ["Week 2", "word,ipa,sound", "ring,,r", "shop,??p,", "", "lemon,,r", "fish,fɪʃ,?", "sheep,Êƒip,", "cat,k4t,"]
    (path := tmp_path / "words.csv").write_text("\n".join(rows + ["dog,,s"] * 7), "utf-8")
    with pytest.raises(VtliveError) as error:
        read_word_list(path)
    assert re.findall(r"row (\d+)", str(error.value)) == ["4", *map(str, range(6, 15))]
    assert re.search(r"row 4: .*UTF-8.*\nrow 6: 'lemon' has no 'r'(.*\n)+and rows 15, 16$", str(error.value))


def test_a_list_is_checked_in_its_language(tmp_path):
    (path := tmp_path / "words.csv").write_text("mot,sound\nchat,ʃ\n", "utf-8")
    assert read_word_list(path, "fr") == [ListedWord("chat", "", "ʃ")]
    with pytest.raises(VtliveError, match="row 2"):
        read_word_list(path, "en")


@pytest.mark.parametrize(
    ("word", "written", "language", "sound"),
    [
        ("mother", "th", "en", "ð"),
        ("enjoy", "j", "en", "dʒ"),
        ("beyond", "y", "en", "j"),
        ("fast", "st", "en", "s"),
        ("star", "ar", "en", "ɹ"),
        ("dog", "g", "en", "ɡ"),
        ("ball", "l", "en-gb", "ɫ"),
        ("Paris", "r", "fr", "ʁ"),
        ("ich", "ch", "de", "ç"),
    ],
)
def test_a_sound_may_be_spelled(word, written, language, sound):
    assert target_of(ListedWord(word, sound=written), language).sound == sound


def test_no_other_sound_is_practised_in_place_of_the_one_asked_for():
    with pytest.raises(VtliveError, match="'knee' has no 'k'"):
        target_of(ListedWord("knee", sound="k"), liked="n")


def test_every_built_in_word_has_its_sound():
    for entry in {entry for entries in LISTS.values() for entry in entries}:
        assert target_of(entry).sound == entry.sound, entry


def test_the_focus_follows_the_list_then_the_last_sound():
    assert target_of(ListedWord("wish", sound="SH"), liked="w").sound == "ʃ"
    assert is_r(target_of(ListedWord("bird"), liked="ɹ").segment)
    assert target_of(ListedWord("bird"), liked="s").focus == 0


@pytest.mark.parametrize(("symbol", "variable"), [("k", "TBCD"), ("t", "TTCD"), ("p", "LA"), ("q", "TBCD")])
def test_a_stop_from_the_chart_is_shown_closed(symbol, variable):
    shown = demonstrate(target_of(*chart_entry(symbol, "en")), Models.load().phonemes)
    assert shown.pose.track(variable)[0] <= 0.5
    assert shown.region[0] == ("lower-lip" if symbol == "p" else "tongue")


@pytest.mark.parametrize("word", ["red", "her"])
def test_the_retroflex_r_lifts_the_tip(word):
    target = target_of(ListedWord(word, sound="r"))
    bunched, retroflex = (demonstrate(target, Models.load().phonemes, way).pose for way in (False, True))
    assert retroflex.contour("tongue")[0, 40, 1] > bunched.contour("tongue")[0, 40, 1] + 2
