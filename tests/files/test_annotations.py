import math
import re
import tracemalloc

import pytest
from annotation_samples import PHONES, SAMPLES, SHE, WORDS, textgrid
from hypothesis import given
from hypothesis import strategies as st

from vtlive.errors import VtliveError
from vtlive.files import read_phones
from vtlive.files.annotations.annotation import Annotation, ReadOptions
from vtlive.files.annotations.phone_map import read_phone_map


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_in_every_encoding(read, name):
    text = SAMPLES[name]
    assert read(name, text) == SHE
    assert read(name, text.replace("\n", "\r\n"), "utf-8-sig") == SHE
    assert read(name, "\ufeff" + text.replace("\n", "\r"), "utf-16-be") == SHE
    assert read(name, text.rstrip(), "utf-16") == SHE
    assert read(name, text + "\0") == SHE


def test_latin_1_words_beside_the_phones(read):
    text = textgrid({"mots": [(0, 0.1, "été")], "phones": [(0, 0.1, "E")]})
    assert read("a.TextGrid", text, "latin-1") == [("ɛ", 100)]


def test_ipa_that_comes_late_in_a_long_file(read):
    assert read("a.csv", "phone,duration_ms,notes\n" + f"a,90,{'.' * 1000}\n" * 300 + "ʃ,80,\n")[-1] == ("ʃ", 80)


def test_timit_closures_join_their_releases_and_a_cluster_is_split(read):
    assert read("a.phn", "0 800 tcl\n800 1600 t\n1600 3200 ix\n3200 4000 kcl\n") == [("t", 100), ("ɪ", 100), ("k̚", 50)]
    assert read("a.csv", "phone,duration_ms\nIH1,80\nPT,100\n") == [("ɪ", 80), ("p", 50), ("t", 50)]


def test_pitch_and_pauses_are_kept(tmp_path):
    path = tmp_path / "a.pho"
    path.write_text(SAMPLES["mbrola.pho"])
    assert [each.pitch_hz for each in read_phones(path)] == [None, None, 120]
    path = tmp_path / "a.lab"
    path.write_text("0.1 0.2 a\n0.2 0.3 spn\n0.3 0.4 i\n0.5 0.6 u\n")
    annotation = Annotation(path, ReadOptions())
    assert len(list(annotation)) == 6
    assert annotation.pauses == {"": 2, "spn": 1}


@pytest.mark.parametrize(
    ("name", "text", "message", "option"),
    [
        (
            "a.TextGrid",
            textgrid({"A - phones": PHONES, "B - phones": PHONES}),
            "--tier: 'A - phones', 'B - phones'",
            {"tier": "B - phones"},
        ),
        ("a.ctm", "u 1 0 0.1 a\nv 1 0 0.1 i\n", "--tier: 'u:1', 'v:1'", {"tier": "v"}),
        ("a.csv", "phone,duration_ms\nS,90\nT,90\n", "--alphabet arpabet or --alphabet xsampa", {"alphabet": "xsampa"}),
        ("a.csv", "phone,duration_ms\nt?,90\ni,90\n", "CSV UTF-8.*--alphabet xsampa", {"phone_map": {"t?": "tʃ"}}),
        ("a.csv", "phone,duration_ms\n?,90\ni,90\n", "CSV UTF-8.*--alphabet xsampa", {"alphabet": "xsampa"}),
        ("a.lab", "0 1600 a\n1600 3200 i\n", "--time-unit ms or 16000hz", {"time_unit": "22050Hz"}),
        ("a.csv", "phone,duration\na,8\ni,9\n", "--time-unit", {"time_unit": "10ms"}),
        ("a.lab", "0 0.1 a\n0.1 0.2 sh\n0.2 0.3 i\n", "line 2: .*'sh'.*--phone-map", {"phone_map": {"sh": "ɕ"}}),
        ("a.ctm", "u 1 0 0.1 1\nu 1 0.1 0.1 2\n", "numbers", {"phone_map": {"1": "sil", "2": "a"}}),
    ],
)
def test_what_is_ambiguous_names_the_choices_and_the_option(read, name, text, message, option):
    with pytest.raises(VtliveError, match=message):
        read(name, text)
    assert read(name, text, **option)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.TextGrid", textgrid({"words": [(0, 0.2, "I"), (0.2, 0.4, "a")]}), "words, not phones"),
        ("a.TextGrid", textgrid({"Mary": WORDS}), "words"),
        ("a.TextGrid", textgrid({"words": WORDS, "phones": [(0, 0.4, "")]}), "is empty"),
        ("a.ctm", "u 1 0 0.1 a\nu 1 0.1 0.2 red\nu 1 0.3 0.2 car\n", "words"),
        ("a.csv", "word,start,end\na,0,0.1\n", "words, not phones"),
        ("a.lab", "SHE HAD YOUR DARK SUIT\n", "--transcript"),
        ("a.TextGrid", SAMPLES["long.TextGrid"][:-30], "cut short"),
        ("a.csv", "phone,duration_ms\nAA1,90\nER,90\nIY,90\nOU,90\n", "line 5: not a phone in arpabet: 'OU'"),
        ("a.csv", "phone,duration_ms\na,90\ni,-90\n", "line 3: 'i' ends before it starts"),
        ("a.csv", "phone,duration_ms\na,NaN\n", "line 2: 'NaN' is not a time"),
        ("a.csv", "phone;duration_ms\na;90\ni;1.250\n", "line 3: '1.250' could be"),
        ("a.csv", "phone,duration_s\na,0,09\n", "more cells"),
        ("a.csv", "phone,duration_ms\na,1e30\n", "48 hours"),
        ("a.csv", "phone,duration_s\na,700\n", "limit for a phone"),
        ("a.lab", "0 0.2 a\n0.1 0.3 i\n", "line 2: 'i' starts before"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", '[{"phone": "a", "duration_ms": 90}, {"duration_ms": 90}]', "item 2 has no phone"),
        ("a.lab", "0 " * 2**20, "longer than the limit"),
        ("a.lab", "\0\1\2", "not text"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused_with_the_cause(read, name, text, message):
    with pytest.raises(VtliveError, match=f"{name}: .*{message}"):
        read(name, text)


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(65 * 2**20)
    with pytest.raises(VtliveError, match="limit of 64 MB"):
        read_phones(tmp_path / "a.json")


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak_bytes(count):
        path = tmp_path / f"{count}.TextGrid"
        path.write_text(textgrid({"phones": [(at / 10, (at + 1) / 10, "a") for at in range(count)]}))
        tracemalloc.start()
        assert sum(1 for _ in Annotation(path, ReadOptions())) == count
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(5000) + 200_000 > peak_bytes(15_000)


DAMAGE = st.sampled_from(["", "nan", "-1", "1e999", "1e308", '"', "\n", ",", "#", "[", "{}", "null", "9" * 30, "²"])


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=st.lists(st.tuples(st.integers(0, 400), DAMAGE | st.text(max_size=3)), min_size=1, max_size=3))
def test_a_damaged_file_gives_phones_or_a_clear_error(tmp_path_factory, name, edits):
    pieces = re.findall(r"[\w.]+|\W", SAMPLES[name])
    for at, replacement in edits:
        pieces[at % len(pieces)] = replacement
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("".join(pieces), encoding="utf-8")
    try:
        phones = read_phones(path)
    except VtliveError as error:
        assert name in str(error)
    else:
        assert phones
        assert all(0 < each.duration_ms < math.inf for each in phones)


@pytest.mark.parametrize(
    "text",
    [
        "# our symbols\nsh ɕ\n#  sil\n",
        "sh\tɕ\t\n#\tsil\tends a sentence\n",
        "Lab symbols;\nIPA;Symbol\nɕ;sh\nsil;#\n",
        "from,to\r\n sh , ɕ \r\n\r\n#,sil",
    ],
)
def test_phone_maps(tmp_path, text):
    (tmp_path / "map.txt").write_text(text, encoding="utf-8-sig")
    assert read_phone_map(tmp_path / "map.txt") == {"sh": "ɕ", "#": "sil"}


@pytest.mark.parametrize("name", ["map.csv", "map.txt"])
@pytest.mark.parametrize("damaged", ["?", "t?", "\ufffd", "É•"])
def test_a_phone_map_that_lost_its_ipa_in_saving_is_refused(tmp_path, name, damaged):
    (tmp_path / name).write_text(f"y,j\nsh,{damaged}\n", "utf-8")
    with pytest.raises(VtliveError, match=r"line 2: .*CSV UTF-8"):
        read_phone_map(tmp_path / name)


def test_a_phone_map_in_sampa_may_have_a_glottal_stop(tmp_path):
    (tmp_path / "map.txt").write_text("sch S\nQ ?\n")
    assert read_phone_map(tmp_path / "map.txt") == {"sch": "S", "Q": "?"}


@pytest.mark.parametrize(("text", "message"), [("sh shh\n", "line 1"), ("a i\na u\n", "already"), ("", "no line")])
def test_bad_phone_maps(tmp_path, text, message):
    (tmp_path / "map.txt").write_text(text)
    with pytest.raises(VtliveError, match=message):
        read_phone_map(tmp_path / "map.txt")


@given(st.text(st.sampled_from('ab ʃ,;\t"#\n-'), max_size=30))
def test_any_phone_map_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "map.txt"
    path.write_text(text, encoding="utf-8")
    try:
        assert read_phone_map(path)
    except VtliveError as error:
        assert "map.txt" in str(error)


def test_files_from_real_tools(data):
    refused = {
        "supervision.ctm": "words",
        "bobby_words_with_newlines.TextGrid": "words",
        "BASIC5000_0001.lab": "'sh'.*--phone-map",
        "mfa_test_phones_speaker1_speaker2_yes.TextGrid": "--tier",
    }
    read = {}
    for path in (data / "annotations").glob("*/*"):
        if path.name in refused:
            with pytest.raises(VtliveError, match=refused[path.name]):
                read_phones(path)
        elif path.stem != "LICENSE":
            read[path.stem] = read_phones(path)
    assert len(read) == 12
    assert read["H"] == read["H_UTF16"] == read["H_short"]
    japanese = read_phones(data / "annotations/nnmnkwii/BASIC5000_0001.lab", language="ja")
    assert "".join(each.phone.symbol for each in japanese).startswith("mizuomaɾeːɕiakaɾa")
    assert "".join(each.phone.symbol for each in read["p225_001"]) == "plizkɔlstɛlə"
    assert sum(each.duration_ms for each in read["pop001"]) == pytest.approx(2510)
