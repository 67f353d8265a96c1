"""Units, and the ways in which synthesizers, aligners and editors lay out their phones."""

import json

import pytest
from annotation_samples import SHE, eaf, eaf_tier

from vtlive.errors import VtliveError
from vtlive.files import read_phones
from vtlive.files.annotations.formats import FORMATS, Format, by_suffix


@pytest.mark.parametrize(
    "text",
    [
        "phone,start,end,duration_ms\nʃ,0.1,0.22,120\ni,0.22,0.4,180",
        "phone,start,end,duration_s\nʃ,100,220,0.12\ni,220,400,0.18",
        "phone,start,duration_ms\nʃ,0.1,120\ni,0.22,180",
        "phone,start,duration_ms\nʃ,100,120\ni,220,180",
        "phone,start,duration\nʃ,0.1,120\ni,0.22,180",
        "phone,start_s,duration\nʃ,0.1,120\ni,0.22,180",
        "phone,start_ms,duration\nʃ,100,0.12\ni,220,0.18",
        "phone,start_s,end_ms\nʃ,0.1,220\ni,0.22,400",
        "phone,end,dur (ms)\nʃ,0.22,120\ni,0.4,180",
        "phone,start,end\n,s,s\nʃ,0.1,0.22\ni,0.22,0.4",
        "phone,start,end\nʃ,00:00:00.100,00:00:00.220\ni,0:00.22,0:00.4",
        "phone,offset,duration\nʃ,0.1,0.12\ni,0.22,0.18",
        "phone,offset,duration\nʃ,0.22,0.12\ni,0.4,0.18",
        "phone,duration (10 ms)\n,10\nʃ,12\ni,18",
        "phone,start (frames of 0.02 s),end (frames of 0.02 s)\nʃ,5,11\ni,11,20",
        "phone,start (min:sec),end (min:sec),duration (%)\nʃ,0:00.1,0:00.22,40\ni,0:00.22,0:00.4,60",
        "phone,startMs,endMS\n,ms,ms\nʃ,100,220\ni,220,400",
        "phone,start,end,type\nʃ,0.1,0.22,fricative\ni,0.22,0.4,vowel",
        "phone,type,duration_ms\n,pause,100\nʃ,consonant,120\ni,syllabic,180",
        "label,type,start,end\nshe,w,0.1,0.4\nʃ,p,0.1,0.22\ni,p,0.22,0.4",
        "phone,onset,offset\nʃ,0.1,0.22\ni,0.22,0.4",
        "phone,offsetInTicks,durationInTicks\nʃ,1000000,1200000\ni,2200000,1800000",
        "Begin Time - ss.msec\tEnd Time - ss.msec\tphones\n0.1\t0.22\tʃ\n0.22\t0.4\ti",
        "phones\t100\t220\tʃ\ta.eaf\nphones\t220\t400\ti\ta.eaf",
        "Exported\nphones\t\t1.0E+02\t2.2E+02\tʃ\t\nphones\t\t220.0\t400.0\ti\t",
        "```\nphone,duration_ms\n,100\nphone,duration_ms\nʃ,120\ni,180\n```",
    ],
)
def test_each_column_is_read_in_its_own_unit(read, text):
    assert read("a.csv", text) == SHE


@pytest.mark.parametrize(
    ("name", "text", "cause", "unit"),
    [
        ("a.csv", "phone,duration_ms\n,0.1\nʃ,0.12\ni,0.18", "it states, a typical phone lasts 0.15 ms", "s"),
        ("a.csv", "phone,duration_s\n,100\nʃ,120\ni,180", "lasts 150 s", "ms"),
        ("a.pho", "_ 0.1\nS 0.12\ni 0.18", "lasts 0.15 ms", "s"),
        ("a.ctm", "u 1 100 120 ʃ\nu 1 220 180 i", "lasts 150 s", "ms"),
        ("a.csv", "phone,start,end,duration_ms\nʃ,10,22,120\ni,22,40,180", "ms or", "10ms"),
        ("a.lab", "10 22 ʃ\n22 40 i", "ms or", "10ms"),
        ("a.lab", "100000 220000 ʃ\n220000 400000 i", "100ns or", "us"),
        ("a.csv", "phone,start_frame,end_frame\nʃ,50,110\ni,110,200", "frames or samples", "500hz"),
        ("a.csv", "phone,num_samples\n,2205\nʃ,2646\ni,3969", "frames or samples", "22050hz"),
    ],
)
def test_a_doubtful_unit_is_refused_until_it_is_given(read, name, text, cause, unit):
    with pytest.raises(VtliveError, match=f"{cause}.* {unit if 'hz' not in unit else '--time-unit'}"):
        read(name, text)
    assert read(name, text, time_unit=unit) == SHE


def test_a_given_unit_is_checked_too_and_yields_to_a_sound_one_in_the_file(read):
    with pytest.raises(VtliveError, match=r"--time-unit gives, a typical phone lasts 0\.15 ms"):
        read("a.lab", "0.1 0.22 ʃ\n0.22 0.4 i", time_unit="ms")
    with pytest.raises(VtliveError, match="s or 10ms"):
        read("a.lab", "0 4 m\n4 9 a\n9 13 p")
    assert read("a.csv", "phone,duration_ms\n,100\nʃ,120\ni,180", time_unit="s") == SHE
    assert read("a.csv", "phone,duration_s\na,20") == [("a", 20_000)]


def test_the_labels_tell_milliseconds_from_frames(read):
    assert read("a.csv", "phone,duration\nb,40\nɪ,60\nt,40\nə,50") == [("b", 40), ("ɪ", 60), ("t", 40), ("ə", 50)]
    assert read("a.lab", "0 200 sil\n200 500 a") == [("", 200), ("a", 300)]
    for text in ("0 30 sil\n30 90 a\n90 120 sil\n120 185 i", "0 12 m\n12 80 a\n80 150 i", "0 20 b\n20 65 a"):
        with pytest.raises(VtliveError, match="--time-unit ms or 10ms"):
            read("a.lab", text)


def test_pitch_in_any_notation(tmp_path):
    (path := tmp_path / "a.csv").write_text("phone;duration_ms;f0\na;90;1,25E+02\na;90;2e2 Hz\na;90;--undefined--\n")
    assert [each.pitch_hz for each in read_phones(path)] == [125, 200, None]


def test_what_a_heading_says_in_brackets_is_heeded(tmp_path, read):
    (path := tmp_path / "a.csv").write_text("phone,duration_ms,pitch (MIDI)\na,90,60\n")
    assert read_phones(path)[0].pitch_hz is None
    with pytest.raises(VtliveError, match=r"'start \(min\)' is in no unit"):
        read("a.csv", "phone,start (min),end (min)\na,0.1,0.2")


def timed(*phones):
    return [{"phone": phone, "start": start, "end": end} for phone, start, end in phones]


WORD = {"word": "she", "start": 0.1, "end": 0.4}
PHONES = timed(("ʃ", 0.1, 0.22), ("i", 0.22, 0.4))
FROM_THE_WORD = timed(("ʃ", 0, 0.12), ("i", 0.12, 0.3))


@pytest.mark.parametrize(
    "document",
    [
        {"segments": [{"text": "a", "start": 0.1, "end": 0.4, "words": [WORD | {"phonemes": PHONES}]}]},
        [WORD | {"phones": FROM_THE_WORD}],
        WORD | {"phones": FROM_THE_WORD},
        WORD | {"phones": [["ʃ", 0.12], ["i", 0.18]]},
        [{"start": 0.1, "phones": FROM_THE_WORD}],
        [{"start_ms": 100, "duration_ms": 300, "phones": FROM_THE_WORD}],
        [WORD | {"phones": timed(("ʃ", 0, 120), ("i", 120, 300))}],
        [WORD | {"phones": timed(("sil", 0, 0.1)) + PHONES}],
        [{"start": 0.1, "phones": timed(("sil", 0, 0.1)) + PHONES}],
        [{"start": 100, "end": 400, "phones": PHONES}],
        [{"start": 100, "phones": PHONES, "word": "she"}, {"start": 400, "phones": []}],
        [{"offset": 3, "phones": PHONES[:1]}, {"offset": 9, "phones": PHONES[1:]}],
        {"segments": [WORD | {"words": [{"start": 0, "end": 0.3, "phones": FROM_THE_WORD}]}]},
        {"segments": [WORD | {"words": [{"start": 0, "end": 0.3, "phones": [["ʃ", 0.12], ["i", 0.18]]}]}]},
        {"start": 0.1, "end": 0.4, "words": [{"start": 0, "end": 0.3, "phones": FROM_THE_WORD}]},
        {"segments": [{"start": 0.05, "end": 0.45, "words": [WORD | {"phones": FROM_THE_WORD}]}]},
        {
            "b": 0,
            "d": 0.5,
            "t": "she",
            "w": [
                {
                    "b": 0.1,
                    "d": 0.3,
                    "t": "she",
                    "w": [{"b": 0.1, "d": 0.12, "t": "SH", "w": [{"t": "1"}]}, {"b": 0.22, "d": 0.18, "t": "IY"}],
                }
            ],
        },
        {"result": {"alignment": {"phones": PHONES}}},
        [WORD | {"phones": [{"phone": "ʃ", "duration_ms": 120}, {"phone": "i", "duration_ms": 180}]}],
        [WORD | {"phones": [["ʃ", 0.12], ["i", 0.18]]}],
        [WORD | {"phones": ["ʃ", "i"], "durations": [0.12, 0.18]}],
        {"phoneme_timestamps": {"phonemes": ["ʃ", "i"], "start": [0.1, 0.22], "end": [0.22, 0.4]}},
        {"phonemes": ["_", "ʃ", "i"], "durations_ms": [100, 120, 180]},
        {"phones": PHONES, "words": [{"text": "she", "start_ms": 100, "end_ms": 400}]},
        {"tiers": [{"name": "phones", "entries": [[0.1, 0.22, "ʃ"], [0.22, 0.4, "i"]]}]},
    ],
)
def test_json_at_any_depth(read, document):
    assert read("a.json", json.dumps(document)) == SHE


def test_phones_may_be_timed_from_their_words(read):
    words = [{"start": start, "end": start + 0.3, "phones": FROM_THE_WORD} for start in (0, 0.4)]
    assert read("a.json", json.dumps(words)) == SHE[1:] + SHE
    with pytest.raises(VtliveError, match=r"item 5: .* word's start, which is missing"):
        read("a.json", json.dumps([*words, {"phones": FROM_THE_WORD}]))
    with pytest.raises(VtliveError, match="unclear unit"):
        read("a.json", json.dumps([{"start_ms": 100, "phones": FROM_THE_WORD}]))


def test_words_may_be_timed_from_their_segments(read):
    words = [{"start": 0, "end": 0.3, "phones": FROM_THE_WORD}]
    segments = [{"start": start, "end": start + 0.3, "words": words} for start in (0.1, 0.5)]
    assert read("a.json", json.dumps({"segments": segments})) == SHE + SHE


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{"characters": [{"text": "a", "start": 0, "end": 0.1}]}', "spelling"),
        ("a.json", '{"chars": [{"char": "a", "start": 0, "end": 0.1}]}', "spelling"),
        ("a.json", '{"characters": ["a"], "character_start_times_seconds": [0]}', "spelling"),
        ("a.csv", "letter,start,end\na,0,0.1", "spelling"),
        ("a.json", '{"time": 6, "type": "viseme", "value": "p"}\n' * 2, "visemes"),
        ("a.jsonl", '{"time": 6, "type": "word", "start": 0, "end": 1, "value": "a"}', "visemes"),
    ],
)
def test_what_is_timed_but_is_not_phones_is_named(read, name, text, cause):
    with pytest.raises(VtliveError, match=f"{cause}.*align the sound"):
        read(name, text)


def test_a_label_between_tabs_is_whole(read):
    with pytest.raises(VtliveError, match="'t s'"):
        read("a.txt", "0\t0.1\ta\n0.1\t0.2\tt s\n0.2\t0.3\ta")
    assert read("a.rec", "0.1\t0.22\tʃ -12.5 she\n0.22\t0.4\ti\tshe") == SHE


def test_a_format_is_reached_wherever_its_line_stands():
    added = Format(".JSON", iter, bool)
    assert by_suffix((*FORMATS, added))[".json"][0] is added


def test_each_word_starts_at_its_own_time(read):
    words = [{"start": start, "phones": [{"phone": "ah_S", "duration": 0.1}]} for start in (0.2, 0.5)]
    assert read("a.json", json.dumps({"words": words})) == [("", 200), ("ʌ", 100), ("", 200), ("ʌ", 100)]
    with pytest.raises(VtliveError, match="item 2: its word has no start"):
        read("a.json", json.dumps([words[0], words[1] | {"start": None}]))


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("t\u0361ʃˈɛ\u0303ː", [("t͡ʃ", 150), ("ɛ̃ː", 200)]),
        ("ˌa.pʰa", [("a", 150), ("pʰ", 100), ("a", 50)]),
        ("^_ə_ _ɡ_ˈ_u_ː_?_$", [("", 100), ("ə", 200), ("ɡ", 100), ("uː", 300), ("", 100), ("", 50)]),
        ("^ma, ma.$", [("", 50), ("m", 50), ("a", 50), ("", 100), ("m", 50), ("a", 50), ("", 50), ("", 50)]),
        ("_aː_ma", [("", 50), ("aː", 100), ("", 50), ("m", 50), ("a", 50)]),
        ('b"E~:', [("b", 50), ("ɛ̃ː", 200)]),
    ],
)
def test_a_marks_time_goes_to_its_sound(read, tokens, expected):
    assert read("a.json", json.dumps([{"phoneme": token, "duration_ms": 50} for token in tokens])) == expected


def test_elan_subdivisions_share_their_parents_time(read):
    words, halves = eaf_tier("words", ("she", 0, 2)), [("", 100), ("ʃ", 150), ("i", 150)]
    unaligned = eaf_tier("phones", ("ʃ", 0, 1), ("i", 1, 2), parent="words")
    symbolic = eaf_tier("phones", ("ʃ", "she", None), ("i", "she", "ʃ"), parent="words")
    assert read("a.eaf", eaf(words + unaligned, (100, None, 400))) == halves
    assert read("a.eaf", eaf(symbolic + words)) == halves


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_entities_are_never_expanded(read, encoding):
    text = eaf(eaf_tier("phones", ("&a;", 0, 1))).replace("?>", '?><!DOCTYPE d [<!ENTITY a "a">]>')
    with pytest.raises(VtliveError, match="DOCTYPE"):
        read("a.eaf", text, encoding)


def test_elan_labels_that_are_digits_are_not_times(read):
    assert read("a.txt", "MAU\t\t0.0\t0.1\t0.1\t2\nMAU\t\t0.1\t0.2\t0.1\tf\nMAU\t\t0.2\t0.3\t0.1\tn\n")[0] == ("ø", 100)


def test_buckeyes_own_labels(read):
    labels = ["VOCNOISE", "k", "aen", "tq", "IVER", "<EXCLUDE-name>", "{E_TRANS}"]
    text = "#\n" + "".join(f"{at / 10} 122 {label}\n" for at, label in enumerate(labels, 1))
    assert [symbol for symbol, _ in read("a.phones", text)] == ["", "k", "æ̃", "ʔ", "", "", ""]


def test_a_spreadsheets_error_is_not_a_comment(tmp_path):
    (tmp_path / "a.txt").write_text("0\t0.1\tm\n#REF!\t0.3\tu\n0.3\t0.4\tn\n")
    with pytest.raises(VtliveError, match="line 2: '#REF!' is not a time"):
        read_phones(tmp_path / "a.txt")
