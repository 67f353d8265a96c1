import pytest

from vtlive.errors import VtliveError
from vtlive.studio.targets import Models, chart_entry, demonstrate, is_r, target_of
from vtlive.studio.word_lists import LISTS, Entry, read_word_list

TABLE = [Entry("carrot", "", "r"), Entry("café", "kæˈfeɪ", "k")]


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        (b"red\r\n\r\nice cream\r\nword\r\n", [Entry("red"), Entry("ice cream"), Entry("word")]),
        (b"red, wed\nring, wing\n", [Entry("red"), Entry("wed"), Entry("ring"), Entry("wing")]),
        (b"1. red\n2) ring\n- rose\n", [Entry("red"), Entry("ring"), Entry("rose")]),
        ("Word\ncafé\n".encode("cp1252"), [Entry("café")]),
        ("1\tred\t/ɹɛd/\n".encode("utf-16"), [Entry("red", "ɹɛd")]),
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


def test_every_built_in_word_has_its_sound():
    for entry in {entry for entries in LISTS.values() for entry in entries}:
        assert target_of(entry).sound == entry.sound, entry


def test_the_focus_follows_the_list_then_the_last_sound():
    assert target_of(Entry("wish", sound="SH"), liked="w").sound == "ʃ"
    assert is_r(target_of(Entry("bird"), liked="ɹ").segment)
    assert target_of(Entry("bird"), liked="s").focus == 0


@pytest.mark.parametrize(("symbol", "variable"), [("k", "TBCD"), ("t", "TTCD"), ("p", "LA"), ("q", "TBCD")])
def test_a_stop_from_the_chart_is_shown_closed(symbol, variable):
    shown = demonstrate(target_of(*chart_entry(symbol, "en")), Models.load().phonemes)
    assert shown.pose.track(variable)[0] <= 0.5
    assert shown.region[0] == ("lower-lip" if symbol == "p" else "tongue")


@pytest.mark.parametrize("word", ["red", "her"])
def test_the_retroflex_r_lifts_the_tip(word):
    target = target_of(Entry(word, sound="r"))
    bunched, retroflex = (demonstrate(target, Models.load().phonemes, way).pose for way in (False, True))
    assert retroflex.contour("tongue")[0, 40, 1] > bunched.contour("tongue")[0, 40, 1] + 2
