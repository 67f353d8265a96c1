import xml.etree.ElementTree as ET
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from virtual_screen import virtual_screen  # noqa: F401

from vtlive import FRAME_S
from vtlive.audio.file import write_wav
from vtlive.cli import main
from vtlive.engine import Frames, animate
from vtlive.errors import VtliveError
from vtlive.files.recording_format import Header, Pose, RecordWriter, SoundIn
from vtlive.files.source import open_source
from vtlive.view.look import Look
from vtlive.view.painters.qpainter import blank_image, pixels
from vtlive.view.video import Clip, VideoOptions, render_video

pytestmark = [pytest.mark.usefixtures("virtual_screen"), pytest.mark.filterwarnings("error::DeprecationWarning")]
RATE = 16000
SMALL = ("--size", "160x90")


def render(*arguments):
    """What the command exits with: 0, or its message."""
    with pytest.raises(SystemExit) as ended:
        main(["render", *map(str, arguments)])
    return ended.value.code


def pictures(path, layout="gray"):
    with av.open(path) as file:
        frames = [(frame.time, frame.to_ndarray(format=layout)) for frame in file.decode(video=0)]
    return np.array([time_s for time_s, _ in frames]), np.stack([image for _, image in frames]).astype(np.int16)


def sound(path):
    """The time of the first sample, the samples and their rate."""
    with av.open(path) as file:
        blocks = [(frame.time, frame.to_ndarray()[0], frame.rate) for frame in file.decode(audio=0)]
    return blocks[0][0], np.concatenate([block[1] for block in blocks]), blocks[0][2]


def flashes(duration_s, rows, rate=RATE, title=""):
    """A block of hatching that jumps at the given frames, each time with a tone of 1 kHz."""
    count = round(duration_s / FRAME_S)
    hatching = np.c_[np.linspace(0, 15, 50), np.arange(50) % 2 * 30]
    contours = np.tile(np.array([hatching, np.linspace((0, 0), (30, 30), 50)], np.float32), (count, 1, 1, 1))
    samples = np.zeros(round(duration_s * rate), np.float32)
    tone = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(round(10 * FRAME_S * rate)) / rate)
    for row in rows:
        contours[row : row + 10, 0, :, 0] += 15
        samples[round(row * FRAME_S * rate) :][: len(tone)] = tone
    phones = ["a" if any(0 <= at - row < 10 for row in rows) else "" for at in range(count)]
    frames = Frames(0, ("block", "line"), contours, np.full((count, 8), 9.0), np.ones((count, 5)), phones)
    return Clip.of(frames, "phonemes", samples, rate, title)


def onsets_s(times_s, active):
    at = times_s[active]
    return at[np.diff(at, prepend=-1) > 0.15]


def seen_and_heard_s(path):
    times_s, images = pictures(path)
    change = np.abs(images - images[0]).mean((1, 2))
    start_s, samples, rate = sound(path)
    loud = np.flatnonzero(np.abs(samples) > 0.25)
    return onsets_s(times_s, change > change.max() / 2), onsets_s(start_s + loud / rate, slice(None))


LINE_ONLY = Look(symbol=False, legend=False, source=False)


def test_sound_and_picture_agree_after_ten_minutes(tmp_path):
    rows = [50, 16_000, 33_340]
    render_video([flashes(601, rows, 11025)], tmp_path / "a.mp4", VideoOptions((32, 32), 23.976, look=LINE_ONLY))
    seen_s, heard_s = seen_and_heard_s(tmp_path / "a.mp4")
    assert heard_s == pytest.approx(np.array(rows) * FRAME_S, abs=0.003)
    assert seen_s == pytest.approx(heard_s, abs=1 / 24)


@pytest.mark.parametrize(
    ("typed", "exact"),
    [
        ("29.97", "30000/1001"),
        ("30000/1001", "30000/1001"),
        ("23.976", "24000/1001"),
        ("23,98", "24000/1001"),
        ("59.94", "60000/1001"),
        ("12.5", "25/2"),
        ("24", "24"),
    ],
)
def test_broadcast_rates_are_exact(tmp_path, typed, exact):
    assert render("--ipa", "a", "--mute", "--fps", typed, "--size", "32x32", "-o", tmp_path / "a.mp4") == 0
    times_s, _ = pictures(tmp_path / "a.mp4")
    assert times_s == pytest.approx(np.arange(len(times_s)) / float(Fraction(exact)), abs=1e-9)
    assert VideoOptions(fps=Fraction(exact)).frame_rate == Fraction(exact)


@pytest.mark.parametrize(("name", "fps", "speed"), [("a.mp4", 60, 1), ("a.webm", 29.97, 0.5), ("a.mp4", 30, 0.25)])
def test_slow_motion_keeps_time_and_pitch(tmp_path, name, fps, speed):
    render_video([flashes(2, [20, 80])], tmp_path / name, VideoOptions((64, 64), fps, speed, LINE_ONLY))
    times_s, _ = pictures(tmp_path / name)
    assert len(times_s) == pytest.approx(2 / speed * fps, abs=1) and np.diff(times_s) == pytest.approx(
        1 / fps, abs=1e-3
    )
    seen_s, heard_s = seen_and_heard_s(tmp_path / name)
    assert heard_s == pytest.approx(np.array([20, 80]) * FRAME_S / speed, abs=0.01 / speed)
    assert seen_s == pytest.approx(heard_s, abs=max(1 / fps, FRAME_S / speed))
    _, samples, rate = sound(tmp_path / name)
    assert np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples) == pytest.approx(1000, abs=10)


def test_a_hold_stops_picture_and_sound_together(tmp_path):
    options = VideoOptions((64, 64), 50, look=LINE_ONLY, hold=("a",), hold_s=0.5)
    render_video([flashes(2, [20, 80])], tmp_path / "a.mp4", options)
    seen_s, heard_s = seen_and_heard_s(tmp_path / "a.mp4")
    assert seen_s == pytest.approx([0.36, 1.94], abs=0.02)
    assert heard_s == pytest.approx([0.36, 0.95, 1.94, 2.53], abs=0.01)


@pytest.mark.parametrize(("together", "second_s"), [(False, 1.3 + 0.72), (True, 0.72)])
def test_a_pair_takes_turns_unless_told_not_to(tmp_path, together, second_s):
    clips = [flashes(1, [10]), flashes(1, [40], 22050)]
    render_video(clips, tmp_path / "a.mp4", VideoOptions((128, 64), 50, look=LINE_ONLY, together=together))
    times_s, images = pictures(tmp_path / "a.mp4")
    for half, at_s in zip(np.split(images, 2, axis=2), (0.18, second_s), strict=True):
        change = np.abs(half - half[0]).mean((1, 2))
        assert onsets_s(times_s, change > change.max() / 2) == pytest.approx([at_s], abs=0.02)
    assert seen_and_heard_s(tmp_path / "a.mp4")[1] == pytest.approx([0.18, second_s], abs=0.01)


def test_mp4_is_what_browsers_play_and_keeps_its_colours(tmp_path):
    assert render("--say", "me", "-o", tmp_path / "a.mp4", "--size", "320x180") == 0
    with av.open(tmp_path / "a.mp4") as file:
        video, audio = (stream.codec_context for stream in file.streams)
        assert (video.name, video.pix_fmt, audio.name) == ("h264", "yuv420p", "aac")
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert pictures(tmp_path / "a.mp4", "rgb24")[1][0, 120, 35] == pytest.approx([0xF4, 0xD2, 0xB8], abs=4)


def test_webm_is_transparent_around_the_head(tmp_path):
    assert render("--say", "me", "-o", tmp_path / "a.webm", *SMALL) == 0
    with av.open(tmp_path / "a.webm") as file:
        decoder = av.CodecContext.create("libvpx-vp9", "r")  # FFmpeg's own decoder drops the alpha
        alpha = decoder.decode(next(file.demux(video=0)))[0].to_ndarray(format="rgba")[..., 3]
    data = (tmp_path / "a.webm").read_bytes().partition(bytes.fromhex("1853806701"))[2]
    assert int.from_bytes(data[:7]) == len(data) - 7  # nothing lies outside the Segment
    assert alpha[85, 90] < 5 and alpha[50, 55] > 250


def test_gif_sequence_and_stills_show_the_same_frame(tmp_path):
    clip = Clip.of(animate([("s", 100), ("u", 100)]))
    options = VideoOptions((320, 180), 25, look=Look(cues=False))
    for name in ("a.gif", "frames"):
        render_video([clip], tmp_path / name, options)
    for name in ("a.png", "a.svg"):
        render_video([clip], tmp_path / name, replace(options, at_s=0.16))
    gif = pictures(tmp_path / "a.gif", "bgra")[1]
    assert len(gif) == len(list((tmp_path / "frames").iterdir())) == 6
    still, fifth = QImage(str(tmp_path / "a.png")), QImage(str(tmp_path / "frames/frame-000004.png"))
    drawing = blank_image(320, 180, False)
    with QPainter(drawing) as painter:
        QSvgRenderer(str(tmp_path / "a.svg")).render(painter)
    for other in (gif[4], pixels(fifth), pixels(drawing)):
        assert np.abs(other.astype(int) - pixels(still)).mean() < 1.5
    assert not ET.parse(tmp_path / "a.svg").findall(".//{*}image")


def test_a_title_stays_text_in_an_svg(tmp_path):
    title = '<script>&"x"</script>'
    assert render("--ipa", "su", "--title", title, "--hold", "s", "-o", tmp_path / "a.svg") == 0
    assert ET.parse(tmp_path / "a.svg").find("{*}desc").text.startswith(f"{title}. [s]. Tongue near")
    assert ET.parse(tmp_path / "a.svg").find(".//*[@class='title']/{*}text").text == title


@pytest.mark.parametrize(("text", "language", "shown"), [("red", "en", "ɹ"), ("rue", "fr", "ʁ"), ("perro", "es", "r")])
def test_a_hold_is_read_in_the_accent_and_the_transcription_is_printed(tmp_path, capsys, text, language, shown):
    assert render("--say", text, "--language", language, "--hold", "r", "-o", tmp_path / "a.svg", *SMALL) == 0
    assert f"[{shown}]" in (tmp_path / "a.svg").read_text("utf-8")
    assert shown in capsys.readouterr().out.splitlines()[0]


def test_a_video_says_why_it_is_silent(tmp_path, caplog):
    assert render("--ipa", "ɬa", "-o", tmp_path / "100%done.mp4", "--size", "32x32", "--fps", 5) == 0
    assert "100%done.mp4: no voice" in caplog.text


def test_a_list_takes_dotted_names_and_a_common_title(tmp_path):
    (tmp_path / "list.csv").write_text("output,say,title\nlesson 1.2,me,\na.svg,me,\nb.svg,me,Own")
    options = ("--jobs", 1, "--fps", 5, "--title", "Guess", *SMALL)
    assert render("--list", tmp_path / "list.csv", "-o", tmp_path, *options) == 0
    assert len(pictures(tmp_path / "lesson 1.2.mp4")[0]) > 1
    assert [ET.parse(tmp_path / f"{name}.svg").find("{*}desc").text.split(".")[0] for name in "ab"] == ["Guess", "Own"]


def test_an_annotation_takes_a_sound_track_and_a_sound_is_an_estimate(tmp_path):
    (tmp_path / "a.csv").write_text("start_s,end_s,phone\n0,0.2,s\n0.2,0.4,u\n")
    write_wav(tmp_path / "b.wav", 0.3 * np.sin(np.arange(RATE) / 5), RATE)
    assert render(tmp_path / "a.csv", "--audio", tmp_path / "b.wav", "-o", tmp_path / "a.mp4", *SMALL) == 0
    assert len(pictures(tmp_path / "a.mp4")[0]) == 30 and sound(tmp_path / "a.mp4")[1].std() == pytest.approx(
        0.21, abs=0.02
    )
    assert render(tmp_path / "a.csv", tmp_path / "b.wav", "-o", tmp_path / "a.svg") == 0
    assert all(words in (tmp_path / "a.svg").read_text("utf-8") for words in ("intended", "Estimate"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.avi", ".mp4 .webm"),
        ("-o a.mp4 --size 161x90", "even"),
        ("-o a.mp4 --size big", "1280x720"),
        ("-o a.mp4 --speed nan", "speed"),
        ("-o a.mp4 --fps 0", "fps"),
        ("-o a.mp4 --fps 30/0", "fps"),
        ("-o a.mp4 --fps fast", "such as 25 or 29.97"),
        ("-o a.mp4 --transparent", "transparency"),
        ("-o a.mp4 --hold k", "the phones are m i"),
        ("-o a.png --at 99", "--at"),
        ("-o a.mp4 --say b --say c", "one input or two"),
        ("-o kept.mp4 --overwrite", "did not make"),
        ("-o . --overwrite", "no PNG sequence"),
        ("-o a.mp4 missing.TextGrid", "missing.TextGrid"),
    ],
)
def test_bad_requests_are_named_and_nothing_is_lost(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.mp4").write_text("mine")
    assert message in render("--say", "me", *arguments.split())
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept.mp4": "mine"}


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.gif", "a.PNG", "a.svg", "frames"])
def test_only_what_render_wrote_is_replaced_and_only_until_it_is_edited(tmp_path, name):
    def write(overwrite):
        render_video([flashes(0.2, [])], tmp_path / name, VideoOptions((32, 32), 10), overwrite)

    write(False)
    with pytest.raises(VtliveError, match="replace it with --overwrite"):
        write(False)
    write(True)
    file = next(path for path in tmp_path.rglob("*") if path.is_file())
    ours = file.read_bytes()
    middle = len(ours) // 2
    for theirs in (ours[:middle] + b"edit" + ours[middle:], ours[:40]):
        file.write_bytes(theirs)
        for overwrite in (False, True):
            with pytest.raises(VtliveError, match=r"did not make|no PNG sequence"):
                write(overwrite)
        assert file.read_bytes() == theirs


def test_a_video_of_a_recorded_voice_is_as_private_as_the_recording(tmp_path):
    frames = animate([("a", 100)])
    pose = Pose(
        0, "audio", "", frames.contours[0].tobytes(), np.r_[frames.tract_variables[0], frames.signals[0]].tobytes()
    )
    writer = RecordWriter(tmp_path / "a.vtrec", Header("mic", frames.articulators), pose)
    writer.append(SoundIn(0, 16000, np.full(288, 0.1, "<f4").tobytes()))
    writer.close()
    (tmp_path / "usual").touch()
    assert render(tmp_path / "a.vtrec", "-o", tmp_path / "voice.mp4", *SMALL) == 0
    assert render(tmp_path / "a.vtrec", "-o", tmp_path / "mute.mp4", "--mute", *SMALL) == 0
    assert (tmp_path / "voice.mp4").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "mute.mp4").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_no_input_is_replaced_even_if_render_made_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    render_video([flashes(0.3, [2])], "a.mp4", VideoOptions((32, 32), 10))
    before = Path("a.mp4").read_bytes()
    Path("a.pho").write_text("ʃ 100\n", "utf-8")
    Path("link.mp4").symlink_to("a.mp4")
    for inputs in ("a.mp4", "link.mp4", "a.pho --audio a.mp4", "a.pho --audio a.mp4 --mute"):
        assert "would replace the input" in render(*inputs.split(), "-o", "a.mp4", "--overwrite")
    with pytest.raises(VtliveError, match="would replace the input"):
        render_video([Clip.of_source(open_source("a.mp4"))], "a.mp4", overwrite=True)

    Path("mine.png").write_text("mine")
    Path("list.csv").write_text("output,input\na.mp4,a.pho\nb.png,a.mp4\nmine.png,a.pho\n")
    command = ("--list", "list.csv", "-o", ".", "--jobs", 1, *SMALL)
    assert render(*command) == 0
    assert "1 kept as they were (--overwrite draws them again), 1 kept that lack" in capsys.readouterr().out
    assert render(*command, "--overwrite") == 1
    printed = "".join(capsys.readouterr())
    assert all(words in printed for words in ("would replace the input", "did not make", "1 written", "2 failed"))
    assert (Path("a.mp4").read_bytes(), Path("mine.png").read_text()) == (before, "mine")


def test_an_interrupted_video_leaves_no_file(tmp_path):
    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        render_video([flashes(1, [])], tmp_path / "a.mp4", VideoOptions((64, 64)), progress=interrupt)
    assert not list(tmp_path.iterdir())


def test_a_list_renders_a_course_and_keeps_what_is_there(tmp_path, capsys):
    rows = "Autumn term\r\nOutput;Say;Say2;Language;Speed;Hold;Remarks\r\n"
    rows += "week 1/pair;see;she;;2,0;\r\nrue.svg;rue;;fr;;y\r\nbad.png;me;;;;k\r\n"
    (tmp_path / "list.csv").write_text(rows, "utf-8-sig")
    command = ("--list", tmp_path / "list.csv", "-o", tmp_path / "out", "--jobs", 1, *SMALL)
    assert render(*command) == 1
    printed = capsys.readouterr()
    assert "2 written" in printed.out and "bad.png: there is no 'k'" in printed.err
    assert len(pictures(tmp_path / "out/week 1/pair.mp4")[0]) > 10
    assert "[y]" in (tmp_path / "out/rue.svg").read_text("utf-8")
    render(*command)
    assert "2 kept" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("output,say\n../a,hi", "line 2: 'output' must be"),
        ("output,say\na,hi\nA.mp4,ho", "line 3: line 2 already"),
        ("output,say\na,hi, you", "quotes"),
        ("output,say,ipa\na,hi,haɪ", "exactly one"),
        ("output,sya\na,hi", "'sya'"),
        ("output,say,speed\na,hi,slow", "must be a number"),
        ("output,ipa\na,?ip", "line 2: the '?' in 'ipa'"),
        ("output,say\na.avi,hi", "line 2: "),
        ("output,say", "no videos"),
    ],
)
def test_a_bad_list_is_refused_before_anything_is_drawn(tmp_path, rows, message):
    (tmp_path / "list.csv").write_text(rows, "utf-8")
    assert message in render("--list", tmp_path / "list.csv", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()
