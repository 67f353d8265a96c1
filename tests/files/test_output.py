import os
import subprocess
import sys
from pathlib import Path

import pytest

from vtlive.errors import VtliveError
from vtlive.files.output import atomic_output, holds_only, refuse_inputs


def is_model(folder):
    return holds_only(folder, "old", "new")


def test_a_file_is_replaced_only_when_asked_and_only_when_whole(tmp_path):
    path = tmp_path / "new" / "a.txt"
    with atomic_output(path) as partial:
        partial.write_text("first")
        assert not path.exists()
    with pytest.raises(VtliveError, match="--overwrite"), atomic_output(path, ours=Path.is_file):
        pass
    with pytest.raises(VtliveError, match="did not make"), atomic_output(path, overwrite=True):
        pass
    with pytest.raises(KeyboardInterrupt), atomic_output(path, True, Path.is_file) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in path.parent.iterdir()] == ["first"]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(VtliveError), atomic_output(tmp_path / "a") as partial:
        partial.write_text("mine")
        (tmp_path / "a").write_text("theirs")
    assert (tmp_path / "a").read_text() == "theirs"


def test_a_folder_is_replaced_by_a_folder_but_never_by_a_file(tmp_path):
    for name in ("old", "new"):
        with atomic_output(tmp_path / "model", True, is_model) as partial:
            partial.mkdir()
            (partial / name).touch()
    with pytest.raises(VtliveError, match="is a folder"), atomic_output(tmp_path / "model", True, is_model) as partial:
        partial.touch()
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["model", "new"]


@pytest.mark.parametrize("theirs", ["daemon.key_secret", "notes/old", ".hidden"])
def test_a_folder_that_holds_anything_else_is_kept(tmp_path, theirs):
    for name in ("old", theirs):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("kept")
    with pytest.raises(VtliveError, match="did not make"), atomic_output(tmp_path, True, is_model) as partial:
        partial.mkdir()
    assert (tmp_path / theirs).read_text() == "kept"


def test_an_empty_file_holds_nothing_to_lose(tmp_path):
    (tmp_path / "a").touch()
    with atomic_output(tmp_path / "a", True, lambda _: False) as partial:
        partial.write_text("new")
    assert (tmp_path / "a").read_text() == "new"


def test_an_input_is_known_under_any_name(tmp_path):
    source = tmp_path / "in" / "a.wav"
    source.parent.mkdir()
    source.touch()
    os.link(source, tmp_path / "hard.wav")
    (tmp_path / "soft.wav").symlink_to(source)
    for name in ("in/a.wav", "in/../in/a.wav", "hard.wav", "soft.wav", "in", "."):
        with pytest.raises(VtliveError, match="would replace the input"):
            refuse_inputs(tmp_path / name, [None, source])
    refuse_inputs(tmp_path / "in" / "b.wav", [source])


WRITER = """
import sys
from vtlive.files.output import atomic_output
with atomic_output(sys.argv[1]) as partial:
    partial.write_text("half")
    print(flush=True)
    sys.stdin.read()
"""


def test_a_killed_writers_partial_file_is_swept_and_a_running_ones_is_not(tmp_path):
    def writer(name):
        command = [sys.executable, "-c", WRITER, tmp_path / name]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdout.readline()
        return process

    with writer("running.npz"), writer("killed.npz") as killed:
        killed.kill()
        killed.wait()
        (tmp_path / ".partial-notes").touch()
        with atomic_output(tmp_path / "next.npz") as partial:
            partial.touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == [".partial-notes", "next.npz", "running.npz"]
