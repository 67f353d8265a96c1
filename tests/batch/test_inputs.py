from pathlib import Path

import av
import numpy as np
import pytest

from vtlive.cli import main


def write_video(path, sound):
    with av.open(path, "w") as file:
        video = file.add_stream("libvpx-vp9" if path.suffix == ".webm" else "mpeg4", 10)
        video.codec_context.width = video.codec_context.height = 32
        if sound:
            audio = file.add_stream("libopus" if path.suffix == ".webm" else "aac", 48000, layout="mono")
            block = av.AudioFrame.from_ndarray(np.sin(np.arange(9600, dtype=np.float32)[None] / 9) / 3, "flt", "mono")
            block.sample_rate, block.pts = 48000, 0
            file.mux(audio.encode(block) + audio.encode(None))
        file.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32), np.uint8), "gray")) + video.encode(None))


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    """Run the command beside corpus/z/a.pho; give its exit code, its outputs and all that it printed."""
    monkeypatch.chdir(tmp_path)
    Path("corpus/z").mkdir(parents=True)
    Path("corpus/z/a.pho").write_text("ʃ 100\n", "utf-8")

    def replay(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["replay", *arguments, "--out", "out", "--jobs", "1"])
        outputs = sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("*.npz"))
        return stop.value.code, outputs, "".join(capsys.readouterr())

    return replay


def test_a_folder_gives_its_videos_and_says_what_it_passed_over(replay):
    for name, sound in {"b.webm": True, "c.MP4": True, "z/a.mp4": True, "mute.mp4": False}.items():
        write_video(Path("corpus", name), sound)
    for name in ("x.txt", "z/y.TXT", "README", ".hidden.pdf"):
        Path("corpus", name).write_text("notes")
    code, outputs, printed = replay("corpus")
    assert (code, outputs) == (0, ["b.npz", "c.npz", "z/a.mp4.npz", "z/a.npz"])
    assert "4 files passed over: 2 .txt, 1 without a suffix, 1 .mp4 without sound" in printed
    assert "2 already done, 0 failed" in replay("corpus/[bc].*", "corpus/b.webm")[2]
    assert "1 file passed over: 1 .mp4 without sound" in replay("corpus/*.mp4")[2]
    code, _, printed = replay("corpus/mute.mp4")
    assert (code, "mute.mp4: the file holds no sound" in printed, "passed over" in printed) == (1, True, False)


def test_a_damaged_video_is_a_failure(replay):
    Path("corpus/cut.mp4").write_bytes(b"\0\0\0\x18ftypmp42")
    code, _, printed = replay("corpus")
    assert (code, "cut.mp4: the file is damaged" in printed) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["corpus"], ["linked/b.npz", "z/a.npz"]),
        (["corpus", "elsewhere", "corpus/again/a.pho"], ["linked/b.npz", "z/a.npz"]),
        (["corpus/**/*.pho"], ["a.npz", "b.npz"]),
        (["corpus/**"], ["a.npz", "b.npz"]),
    ],
)
def test_linked_folders_are_read_once_and_cycles_end(replay, tmp_path, arguments, expected):
    Path("elsewhere").mkdir()
    for name in ("elsewhere/b.pho", "outside.pho"):
        Path(name).write_text("ʃ 100\n", "utf-8")
    links = {"corpus/linked": "elsewhere", "corpus/again": "corpus/z", "corpus/twice": "elsewhere"}
    links |= {"corpus/z/top": "corpus", "corpus/z/self": "corpus/z", "corpus/up": ".", "elsewhere/back": "corpus"}
    for link, folder in links.items():
        Path(link).symlink_to(tmp_path / folder, target_is_directory=True)
    Path("corpus/knot").symlink_to("knot")
    assert replay(*arguments)[:2] == (0, expected)
