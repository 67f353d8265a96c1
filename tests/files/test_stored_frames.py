import csv
import stat
from dataclasses import replace

import numpy as np
import pyarrow.parquet
import pytest

from vtlive.engine import Frames, animate
from vtlive.errors import VtliveError
from vtlive.files.export import WRITERS, write_csv
from vtlive.files.frames_file import read_frames, write_frames
from vtlive.files.recording import Recording
from vtlive.files.recording_format import Gap, Header, Pose, RecordWriter

MOON = animate([("m", 90), ("u", 90)])
# One signal more, one fewer, and another order.
OTHER = replace(
    MOON,
    signals=np.c_[np.arange(len(MOON), dtype=np.float32), MOON.signals[:, :0:-1]],
    signal_names=("lip_width_mm", *MOON.signal_names[:0:-1]),
)


def record(path, frames, rows, gaps=(), overwrite=False):
    def pose(row):
        values = np.r_[frames.tract_variables[row], frames.signals[row]]
        return Pose(row, "phonemes", frames.phones[row], frames.contours[row].tobytes(), values.tobytes())

    header = Header("test", frames.articulators, frames.variable_names, frames.signal_names)
    writer = RecordWriter(path, header, pose(0), overwrite)
    for each in sorted([*gaps, *map(pose, rows[1:])], key=lambda each: each.position):
        writer.append(each)
    writer.close()
    return Recording(path)


def columns(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pydict()
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_channels_keep_their_names_from_a_recording_through_every_export(tmp_path):
    write_frames(tmp_path / "a.npz", record(tmp_path / "a.vtrec", OTHER, range(len(OTHER))), {})
    stored = read_frames(tmp_path / "a.npz")
    assert np.isnan(stored.track("lateral")).all()
    for kind in ("csv", "parquet"):
        WRITERS[kind](tmp_path / f"a.{kind}", [stored], {}, False, True)
        found = columns(tmp_path / f"a.{kind}")
        assert "lateral" not in found
        np.testing.assert_array_equal(np.float32(found["lip_width_mm"]), np.arange(len(MOON)))
        for name in ("LA", "pitch_hz", "voicing"):
            np.testing.assert_allclose(np.float32(found[name]), MOON.track(name), atol=1e-3)


@pytest.mark.parametrize("name", ["=1+1", "a,b", "LA", "time_s", "model", ""])
def test_a_channels_name_must_be_fit_for_a_column(tmp_path, name):
    frames = replace(MOON, signal_names=(name, *MOON.signal_names[1:]))
    with pytest.raises(VtliveError, match="channels"):
        record(tmp_path / "a.vtrec", frames, [0, 1])
    write_frames(tmp_path / "a.npz", [frames], {})
    with pytest.raises(VtliveError, match="channels"):
        read_frames(tmp_path / "a.npz")


def test_runs_with_other_channels_are_not_joined():
    with pytest.raises(ValueError, match="channels"):
        Frames.join([MOON, OTHER])


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("variables_only", [False, True])
def test_a_table_shows_a_recordings_gaps_even_by_way_of_an_npz(tmp_path, kind, variables_only):
    recording = record(tmp_path / "a.vtrec", MOON, [0, 1, 4, 5, 6], [Gap(2, 2), Gap(5, None)])
    write_frames(tmp_path / "a.npz", recording, recording.about)
    for runs in (recording, [read_frames(tmp_path / "a.npz")]):
        WRITERS[kind](tmp_path / f"a.{kind}", runs, recording.about, True, variables_only)
        found = columns(tmp_path / f"a.{kind}")
        assert found["gap"] == ["", "", "lost", "lost", "", "resumed", ""]
        assert kind == "parquet" or (found["gaps"][0], found["missing_frames"][0]) == ("2", "2")


def test_a_recording_is_for_its_owner_only(tmp_path):
    record(tmp_path / "a.vtrec", MOON, [0])
    assert stat.S_IMODE((tmp_path / "a.vtrec").stat().st_mode) == 0o600


@pytest.mark.parametrize("kind", [*WRITERS, "vtrec"])
def test_overwriting_replaces_ours_and_never_a_users_file(tmp_path, kind):
    def write(path):
        return record(path, MOON, [0], overwrite=True) if kind == "vtrec" else WRITERS[kind](path, [MOON], {}, True)

    write(tmp_path / f"ours.{kind}")
    write(tmp_path / f"ours.{kind}")
    theirs = tmp_path / f"theirs.{kind}"
    theirs.write_text("name,score\nred,3\n")
    with pytest.raises(VtliveError, match="did not make"):
        write(theirs)
    assert theirs.read_text() == "name,score\nred,3\n"


def test_an_export_with_a_users_own_column_is_theirs(tmp_path):
    path = tmp_path / "a.csv"
    write_csv(path, [MOON], {})
    path.write_bytes(path.read_bytes().replace(b"\n", b",notes\n"))
    with pytest.raises(VtliveError, match="did not make"):
        write_csv(path, [MOON], {}, overwrite=True)


def test_an_npz_at_another_rate_is_not_retimed(tmp_path):
    write_frames(tmp_path / "a.npz", [MOON], {})
    np.savez(tmp_path / "b.npz", **{**np.load(tmp_path / "a.npz"), "time_s": np.arange(len(MOON)) / 100})
    with pytest.raises(VtliveError, match="not 18 ms apart"):
        read_frames(tmp_path / "b.npz")


def test_an_npz_with_a_users_own_array_is_theirs_and_still_opens(tmp_path):
    path = tmp_path / "a.npz"
    write_frames(path, [MOON], {})
    np.savez(path, ratings=np.arange(3), **dict(np.load(path)))
    with pytest.raises(VtliveError, match="did not make"):
        write_frames(path, [MOON], {}, overwrite=True)
    assert read_frames(path).phones == MOON.phones
