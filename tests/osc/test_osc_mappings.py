import re
import shutil
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from osc_receiver import Receiver, free_port, receiver  # noqa: F401
from pythonosc.udp_client import SimpleUDPClient
from running_daemon import wait_for

from vtlive.daemon.osc.destinations import Destinations
from vtlive.daemon.osc.mapping import PRESETS
from vtlive.daemon.osc.sources import SENDABLE
from vtlive.engine import Frames, animate, load_model
from vtlive.errors import VtliveError

DOCS = (Path(__file__).parents[2] / "docs/osc.md").read_text(encoding="utf-8")
LONGEST_NAME = "s" * 64


@pytest.fixture(scope="module")
def speech():
    return animate([("m", 90), ("a", 120), ("ʃ", 90), ("t", 90), ("u", 120), ("", 200)])


def resting(**tracks):
    """The rest pose, with some tracks replaced."""
    frames = Frames.join([load_model("phonemes").rest] * len(next(iter(tracks.values()))))
    for name, values in tracks.items():
        frames.track(name)[:] = values
    return frames


@pytest.fixture
def connect(tmp_path, receiver):
    """An output to the receiver, through a preset or the text of a mapping."""
    made = []

    def make(mapping):
        if mapping not in PRESETS:
            (tmp_path / "mine.toml").write_text(mapping, encoding="utf-8")
            mapping = tmp_path / "mine.toml"
        made.append(Destinations([f"{mapping}@{receiver.place}"]))
        return made[-1]

    yield make
    for output in made:
        output.close()


@pytest.fixture
def sent(connect, receiver):
    """The arguments of each message that one `[[send]]` table gives."""

    def send(table, frames, final=False):
        connect(f'[[send]]\naddress = "/a"\n{table}').send("s", frames, final)
        return [arguments for _, arguments in receiver.messages()]

    return send


def test_a_range_is_mapped_and_held_at_its_ends(sent):
    values = sent('signal = "LA"\nfrom = [2, 4, 10]\nto = [1, 0, 60]', resting(LA=[0, 3, 4, 7, 99]))
    assert values == [[1], [0.5], [0], [30], [60]]


def test_to_alone_scales_each_signal_from_its_usual_range(sent):
    table = 'values = ["LA", "level_db", { signal = "LA", to = [0, 127], type = "int" }, 3, 0.5, { text = "é" }]'
    (values,) = sent(f"{table}\nto = [0, 1]", resting(LA=[5], level_db=[-45]))
    assert values == [0.25, 0.5, 32, 3, 0.5, "é"]
    assert list(map(type, values)) == [float, float, int, int, float, str]


def test_what_a_model_cannot_give_is_zero(sent, speech):
    frames = replace(resting(VEL=[np.nan]), articulators=("tongue",), contours=speech.contours[:1, :1])
    table = 'values = ["VEL", { signal = "VEL", to = [5, 6] }, "nasal_cm2", "area_cm2", "jaw_mm", "pharynx"]'
    assert sent(table, frames) == [[0] * 148]


def test_smoothing_has_its_time_constant_and_the_final_frame_arrives(sent):
    values = np.ravel(sent('signal = "LA"\nsmooth_ms = 54', resting(LA=[0, 10, 10, 10, 10]), final=True))
    assert values[[0, 3, 4]] == pytest.approx([0, 10 * (1 - np.exp(-1)), 10])


def test_the_rate_is_kept_and_never_drops_the_final_frame(sent):
    indices = np.ravel(sent('signal = "index"\nrate_hz = 20', resting(LA=np.zeros(111)), final=True))
    assert (len(indices), indices[0], indices[-1]) == (41, 0, 110)
    assert set(np.diff(indices[:-1])) == {2, 3}


def test_sustain_and_factors(sent):
    frames = resting(pitch_hz=[0, 220, 0, 110], voicing=[1, 1, 0.5, 0])
    kept, gated = 'signal = "pitch_midi", sustain = true', 'signal = "pitch_hz", times = [{ signal = "voicing" }]'
    table = f"values = [{{ {kept} }}, {{ {gated} }}]"
    assert sent(table, frames) == [[0, 0], [57, 220], [57, 0], [45, 0]]


@pytest.mark.parametrize(("when", "expected"), [("start", [1]), ("change", [1, 2, 3]), ("end", [3])])
def test_when(sent, when, expected):
    assert np.ravel(sent(f'signal = "LA"\nwhen = "{when}"', resting(LA=[1, 1, 2, 2, 3]), True)).tolist() == expected


def test_contours_and_phones_arrive_exactly(connect, receiver, speech):
    connect("contours").send("s", speech[8:9], False)
    addresses, values = zip(*receiver.messages(), strict=True)
    assert addresses == tuple(f"/vtlive/s/contour/{name}" for name in speech.articulators)
    np.testing.assert_array_equal(np.reshape(values, (11, 50, 2)), speech.contours[8])
    connect("voice").send("s", speech, True)
    assert [values[0] for address, values in receiver.messages() if address.endswith("phone")] == [*"maʃtu", ""]


def test_a_long_area_function_goes_in_parts_and_a_bundle_is_split(connect, receiver, speech):
    parts = (f'[[send]]\naddress = "/a"\nsignal = "area_cm2[{at}:{at + 150}]"\n' for at in range(0, 600, 150))
    connect("sections = 600\nbundle = true\n" + "".join(parts)).send("s", speech[8:9], False)
    datagrams = receiver.datagrams()
    assert [(data[:16], len(data)) for data in datagrams] == [(b"#bundle\0" + bytes(7) + b"\1", 776)] * 4


def test_a_receiver_with_one_mouth_follows_the_newest_stream(connect, receiver):
    output = connect('streams = ["old", "new"]\n[[send]]\naddress = "/a"\nsignal = "LA"')
    steps = [("old", False), ("other", False), ("new", False), ("old", False), ("new", True), ("old", False)]
    for number, (stream, final) in enumerate(steps):
        output.send(stream, resting(LA=[number]), final)
    assert [values[0] for _, values in receiver.messages()] == [0, 2, 4, 5]


def test_a_receiver_that_starts_late_misses_nothing_from_then_on(capsys):
    port = free_port()
    with closing(Destinations([f"127.0.0.1:{port}"])) as output:
        output.send("s", resting(LA=[1, 2, 3]), False)
        late = Receiver(port)
        output.send("s", resting(LA=[4, 5]), False)
    with late.socket:
        assert [values[0] for _, values in late.messages()] == [4, 5]
    assert capsys.readouterr().err == ""


def test_a_bare_mapping_goes_to_its_own_port(tmp_path, receiver):
    path = tmp_path / "at@home.toml"
    path.write_bytes(f'port = {receiver.port}\r\n[[send]]\r\naddress = "/a"\r\ntext = "ü"\r\n'.encode("utf-16"))
    with closing(Destinations([str(path)])) as output:
        output.send("s", resting(LA=[1]), False)
    assert receiver.messages() == [("/a", ["ü"])]


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ('signal = "la"', r"did you mean 'LA'.*send\[0\]\.signal"),
        ('signal = "LA"\nrange = [0, 1]', "`range`"),
        ('signal = "LA"\nrate_hz = 0', "rate_hz"),
        ('signal = "LA"\nsmooth_ms = "fast"', "smooth_ms"),
        ('signal = "LA"\nto = [0, nan]', r"\.to\[1\]"),
        ('signal = "LA"\nfrom = [3, 3]', r"must rise.*\.from"),
        ('signal = "LA"\nfrom = [0, 1, 2]\nto = [0, 1]', r"\.from"),
        ('signal = "phone"\nsmooth_ms = 5', "is text"),
        ('signal = "time_s"\nto = [0, 1]', "needs `from`"),
        ('signal = "tv[8]"', "8 values"),
        ('signal = "LA"\nvalues = ["LP"]', r"\.values"),
        ('values = ["LA", { sgnal = "LP" }]', r"`sgnal`.*values\[1\]"),
        ('values = ["tongue", "pharynx", "epiglottis"]', "300 arguments"),
        ('signal = "LA"\ntimes = [{ signal = "tv" }]', r"\.times"),
        ("to = [0, 1]", "`signal` is missing"),
        ("smooth_ms = 20", "`signal` is missing"),
        ("signal = LA", "line 3"),
        ('[[send]]\naddress = "/a b"', r"send\[1\]\.address"),
        ('[[send]]\naddress = "/{name}"', r"send\[1\]\.address"),
        ('[[send]]\nsignal = "LA"', "`address`"),
    ],
)
def test_a_wrong_mapping_is_refused_by_its_key(connect, table, named):
    with pytest.raises(VtliveError, match=named):
        connect(f'[[send]]\naddress = "/a"\n{table}')


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("127.0.0.1:0", "port"),
        ("127.0.0.1:", "port"),
        ("127.0.0.1", "HOST:PORT"),
        ("air", "no `port`"),
        ("vmx@9", "vmc"),
    ],
)
def test_a_wrong_destination_is_refused(text, named):
    with pytest.raises(VtliveError, match=named):
        Destinations([text])


def test_a_newer_format_is_refused(connect):
    with pytest.raises(VtliveError, match="upgrade"):
        connect("version = 2\nnovelty = 1")


@pytest.mark.skipif(not shutil.which("oscdump"), reason="needs liblo's tools")
@pytest.mark.parametrize("preset", PRESETS)
def test_liblo_reads_every_preset_and_the_docs_list_its_addresses(preset, connect, receiver, speech, tmp_path):
    frames, port, dump = Frames.join([speech[at : at + 1] for at in (2, 8, 14)]), free_port(), tmp_path / "dump"
    output = connect(preset)
    output.send(LONGEST_NAME, frames, True)
    assert max(map(len, receiver.datagrams())) < 1400
    output.send(LONGEST_NAME, frames, True)
    expected = [address for address, _ in receiver.messages()]
    with (
        dump.open("w") as file,
        subprocess.Popen(["oscdump", "-L", str(port)], stdout=file, stderr=file) as process,
        SimpleUDPClient("127.0.0.1", port) as probe,
        closing(Destinations([f"{preset}@127.0.0.1:{port}"])) as output,
    ):
        try:
            wait_for(lambda: probe.send_message("/probe", 1) or "/probe" in dump.read_text("utf-8"))
            output.send(LONGEST_NAME, frames, True)
            wait_for(lambda: probe.send_message("/done", 1) or "/done" in dump.read_text("utf-8"))
        finally:
            process.terminate()
    lines = [line.split() for line in dump.read_text("utf-8").splitlines() if not re.search("/probe|/done", line)]
    assert [line[1] for line in lines] == expected
    assert set("".join(line[2] for line in lines if len(line) > 2)) <= set("fis")
    for address in set(expected):
        general = re.sub("contour/.*", "contour/ARTICULATOR", address.replace(LONGEST_NAME, "STREAM"))
        assert f"`{general.replace('FT/', '')}`" in DOCS


def test_the_docs_name_every_signal_and_their_example_loads(connect, receiver, speech):
    assert [name for name in SENDABLE if f"`{name}`" not in DOCS and name not in speech.articulators] == []
    connect(re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1]).send("s", speech, True)
    assert len(receiver.messages()) > len(speech)


def held(phone):
    return animate([(phone, 500)])[20:21]


@pytest.mark.parametrize(("vowel", "shape"), [*zip("aiuɛɔ", "AIUEO", strict=True)])
def test_vmc_shows_each_vowel_in_one_bundle(vowel, shape, connect, receiver):
    output = connect("vmc")
    output.send("s", held(vowel), True)
    assert len(receiver.datagrams()) == 1
    output.send("s", held(vowel), False)
    *shapes, last = receiver.messages()
    weights = dict(values for _, values in shapes)
    assert last == ("/VMC/Ext/Blend/Apply", [])
    assert max(weights, key=weights.get) == shape
    assert weights[shape] > 0.4
    assert sum(weights.values()) <= 1.001


def test_vrchat_follows_jaw_and_lips(connect, receiver):
    output, face = connect("vrchat"), {}
    for phone in "aium":
        output.send(phone, held(phone), False)
        face[phone] = {address.split("/")[-1]: values[0] for address, values in receiver.messages()}
    assert face["a"]["JawOpen"] > face["i"]["JawOpen"] + 0.15
    assert face["u"]["LipPucker"] > face["i"]["LipPucker"] + 0.5
    assert face["m"]["MouthClosed"] == pytest.approx(face["m"]["JawOpen"])
    assert face["a"]["MouthClosed"] == face["a"]["TongueOut"] == 0


def test_pink_trombone_shuts_where_the_phone_does(connect, receiver):
    output = connect("pink-trombone")
    for phone, shut in {
        "a": [],
        "l": [],
        "p": [0],
        "t": [1],
        "k": [2],
        "m": [0, 3],
    }.items():  # lips, tip, body, open velum
        output.send("s", held(phone), True)
        messages = receiver.messages()
        assert [values[0] for address, values in messages if address.endswith("set") and values[2] <= 0.3] == shut
        assert messages[-1] == ("/intensity", [0, pytest.approx(0.018)])
