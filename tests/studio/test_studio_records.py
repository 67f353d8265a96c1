import csv
import os
import random
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vtlive.engine import animate
from vtlive.errors import VtliveError
from vtlive.studio.cutting import Take
from vtlive.studio.history import file_name, sessions, write_csv
from vtlive.studio.store import SCHEMA_VERSION, ClientProfile, PracticeAttempt, Store

FRAMES = animate([("ɹ", 100), ("ɛ", 200), ("d", 80)], "en")
TAKE = Take(np.random.default_rng(0).uniform(-0.5, 0.5, 8000).astype(np.float32), 16000)


def attempt(client, time_s=1.7e9, **changes):
    plain = PracticeAttempt(
        None, client, time_s, "red", "ɹˈɛd", 0, "en", "ɹ", 81.0, "", "", 1700.0, 0.4, False, False, "abc"
    )
    return replace(plain, **changes)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "records") as opened:
        yield opened


def on_disk(store):
    return b"".join(file.read_bytes() for file in store.path.parent.iterdir())


def test_an_attempt_comes_back_as_it_was(store):
    saved = store.add_attempt(attempt(store.add_client("Zoë").id), FRAMES)
    store.save_attempt(rated := replace(saved, rating="close", note="tired"))
    with Store(store.path.parent) as again:
        assert again.attempts(saved.client) == [rated]
        frames = again.frames(saved)
    assert frames.articulators == FRAMES.articulators
    np.testing.assert_allclose(frames.contours, FRAMES.contours, atol=0.011)
    np.testing.assert_array_equal(frames.signals, FRAMES.signals)


def test_an_attempt_keeps_its_channels_by_name(store):
    other = replace(
        FRAMES,
        signals=np.c_[np.arange(len(FRAMES)), FRAMES.signals],
        signal_names=("lip_width_mm", *FRAMES.signal_names),
        tract_variables=FRAMES.tract_variables[:, ::-1],
        variable_names=FRAMES.variable_names[::-1],
    )
    frames = store.frames(store.add_attempt(attempt(store.add_client("A").id), other))
    for name in other.variable_names + other.signal_names:
        np.testing.assert_array_equal(frames.track(name), other.track(name))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_the_owner_can_read_the_records(store):
    store.path.chmod(0o644)
    Store(store.path.parent).close()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store.path.parent, store.path)] == [0o700, 0o600]
    write_csv(store.path.with_name("export.csv"), ClientProfile(1, "A"), [])
    assert {stat.S_IMODE(path.stat().st_mode) for path in store.path.parent.iterdir()} == {0o600}


def test_sound_is_kept_only_when_asked_for(store):
    client = store.add_client("A")
    assert store.take(store.add_attempt(attempt(client.id), FRAMES, TAKE)) is None
    store.save_client(replace(client, keep_audio=True))
    kept = store.add_attempt(attempt(client.id), FRAMES, TAKE)
    np.testing.assert_allclose(store.take(kept).samples, TAKE.samples, atol=2e-5)
    store.erase_audio(client.id)
    assert store.take(kept) is None
    assert len(store.attempts(client.id)) == 2


def test_deleting_a_client_leaves_no_trace_of_them(store):
    gone, stays = (store.add_client(name) for name in ("Quillon", "Other"))
    store.save_client(replace(gone, notes="first private note"))
    store.save_client(replace(gone, notes="second private note", keep_audio=True, calibration=b"their voice"))
    store.add_attempt(attempt(gone.id, note="private remark", word="zebra"), FRAMES, TAKE)
    other = store.add_attempt(attempt(stays.id), FRAMES)
    sound = np.rint(TAKE.samples[100:116] * 32767).astype("<i2").tobytes()
    traces = (b"Quillon", b"private", b"their voice", b"zebra", sound)
    assert all(trace in on_disk(store) for trace in traces)
    store.delete_client(gone.id)
    assert not any(trace in on_disk(store) for trace in traces)
    assert store.clients() == [stays]
    assert store.attempts(stays.id) == [other]


def test_deleting_overwrites_in_place_and_hands_no_block_back_to_the_disk(tmp_path):
    path, journal = tmp_path / "clients.sqlite", tmp_path / "clients.sqlite-journal"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA auto_vacuum = FULL; VACUUM")  # as release 0.1.0 made it
    with Store(tmp_path) as store:
        client = store.save_client(replace(store.add_client("Quillon"), keep_audio=True))
        store.add_attempt(attempt(client.id), FRAMES, TAKE)
        size, synced = path.stat().st_size, []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "fsync", lambda _: synced.append(journal.read_bytes()))
            store.delete_client(client.id)
    assert path.stat().st_size >= size
    assert len(synced[0]) > 2 * len(TAKE.samples) and not any(b"".join(synced))
    assert journal.read_bytes() == b""


def test_no_copy_of_a_deleted_client_is_left_on_a_page_that_their_rows_moved_from(store):
    chance = random.Random(28)  # with which secure_delete alone leaves copies
    clients = [store.add_client(f"<{number}>") for number in range(12)]
    for client in chance.choices(clients, k=40):
        store.save_client(replace(client, notes=client.name * chance.randrange(400)))
    chance.shuffle(clients)
    while clients:
        store.delete_client((gone := clients.pop()).id)
        assert gone.name.encode() not in on_disk(store)
        assert {client.id for client in store.clients()} == {client.id for client in clients}
    assert store.add_client("Next").id == 13


def test_a_commit_is_synced_and_nothing_goes_through_a_temporary_file(store):
    extra, memory = 3, 2
    assert store._run("PRAGMA synchronous") + store._run("PRAGMA temp_store") == [(extra,), (memory,)]


@pytest.mark.skipif(sys.platform == "win32", reason="watches an open file")
def test_a_crash_in_mid_deletion_is_undone_and_its_journal_wiped(store):
    client = store.save_client(replace(store.add_client("Quillon"), keep_audio=True))
    saved = store.add_attempt(attempt(client.id), FRAMES, Take(np.tile(TAKE.samples, 20), 16000))
    script = (
        "import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1])\n"
        "database.executescript('PRAGMA cache_size = 1; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON')\n"
        "database.execute('DELETE FROM client'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, store.path], check=True)
    with store.path.with_name("clients.sqlite-journal").open("rb", buffering=0) as journal:
        assert b"Quillon" in journal.read()
        with Store(store.path.parent) as again:
            assert len(again.take(saved).samples) == 20 * len(TAKE.samples)
        journal.seek(0)
        assert journal.read() == b""  # unlinked, it would still be whole


def test_two_studios_share_the_records(store):
    with Store(store.path.parent) as second:
        gone, stays = store.add_client("Quillon"), second.add_client("Other")
        store.delete_client(gone.id)
        saved = second.add_attempt(attempt(stays.id), FRAMES)
        assert store.attempts(stays.id) == [saved]
        assert b"Quillon" not in on_disk(store)


@pytest.mark.skipif(sys.platform == "win32", reason="kills itself with a signal")
def test_a_crash_loses_no_finished_attempt(tmp_path):
    script = (
        "import os, sys, pathlib; from vtlive.studio.store import *; from vtlive.engine import load_model\n"
        "store = Store(pathlib.Path(sys.argv[1])); store.add_client('A')\n"
        f"store.add_attempt({attempt(1)!r}, load_model('audio').rest); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -signal.SIGKILL
    with Store(tmp_path) as store:
        assert [len(store.frames(each)) for each in store.attempts(1)] == [1]


def test_newer_or_damaged_records_are_refused_untouched(tmp_path):
    path = tmp_path / "clients.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    for content, message in ((path.read_bytes(), "newer vtlive"), (b"not a database" * 99, "cannot be used")):
        path.write_bytes(content)
        with pytest.raises(VtliveError, match=message):
            Store(tmp_path)
        assert path.read_bytes() == content


def test_names_are_text_and_must_differ(store):
    name = "Robert'); DROP TABLE client;--"
    store.add_client(f"  {name} ")
    for refused in (name.upper(), " ", "x" * 81):
        with pytest.raises(VtliveError):
            store.add_client(refused)
    assert [client.name for client in store.clients()] == [name]


def test_sessions_split_at_a_long_break_and_count_only_what_was_rated():
    first = [attempt(1, 1e9, rating="correct"), attempt(1, 1e9 + 60, rating="close", score=41), attempt(1, 1e9 + 99)]
    days = sessions([*first, attempt(1, 1e9 + 86400, sound="s", score=None)])
    assert [(len(day.attempts), day.correct_percent, day.gauge) for day in days] == [(3, 50, 81), (1, None, None)]
    assert sessions([each for day in days for each in day.attempts], "s") == days[1:]


def test_the_spreadsheet_keeps_text_as_text(tmp_path):
    path, client = tmp_path / "out.csv", ClientProfile(1, "=1+1")
    write_csv(path, client, [attempt(1, word="-ing", note='@home, "quiet"\nok;=2', rating="correct")])
    with path.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["client"], row["word"], row["note"]) == ("'=1+1", "'-ing", "'@home, \"quiet\"\nok;'=2")
    assert (row["ipa"], row["gauge"], row["f3_hz"], row["rating"]) == ("ɹˈɛd", "81", "1700", "correct")
    with pytest.raises(VtliveError, match="already exists"):
        write_csv(path, client, [])


@given(st.text())
def test_any_name_makes_one_plain_file_name(name):
    made = file_name("../CON:", name * 30, suffix=".pdf")
    assert not set(made) & set('/\\:*?"<>|\0\n')
    assert made.count(".") == 1
    assert len(made.encode()) < 255
