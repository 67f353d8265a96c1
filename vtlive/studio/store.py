"""Clients and their attempts, in one SQLite file that only its owner can read."""

import io
import unicodedata
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from platformdirs import user_data_path

from vtlive.engine.frames import Frames
from vtlive.errors import VtliveError
from vtlive.files.owner_only import make_private_folder
from vtlive.studio.cutting import Take
from vtlive.studio.database import Database

SCHEMA_VERSION = 1
MAX_NAME_LENGTH, MAX_NOTE_LENGTH = 80, 2000
Rating = Literal["correct", "close", "not yet"]
_STEP_MM = 0.02  # of stored contours
_SCHEMA = """
CREATE TABLE IF NOT EXISTS client (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, notes TEXT NOT NULL DEFAULT '',
    keep_audio INTEGER NOT NULL DEFAULT 0, retroflex INTEGER NOT NULL DEFAULT 0, calibration BLOB
);
CREATE TABLE IF NOT EXISTS attempt (
    id INTEGER PRIMARY KEY AUTOINCREMENT, client INTEGER NOT NULL REFERENCES client ON DELETE CASCADE,
    time_s REAL NOT NULL, word TEXT NOT NULL, ipa TEXT NOT NULL, focus INTEGER NOT NULL, language TEXT,
    sound TEXT NOT NULL, score REAL, hint TEXT NOT NULL, doubt TEXT NOT NULL, f3_hz REAL, duration_s REAL NOT NULL,
    hidden INTEGER NOT NULL, calibrated INTEGER NOT NULL, model TEXT NOT NULL, rating TEXT, note TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS attempts_of_client ON attempt (client, time_s);
CREATE TABLE IF NOT EXISTS movement (
    attempt INTEGER PRIMARY KEY REFERENCES attempt ON DELETE CASCADE, frames BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS audio (
    attempt INTEGER PRIMARY KEY REFERENCES attempt ON DELETE CASCADE, sample_rate INTEGER NOT NULL, pcm16 BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


@dataclass(frozen=True)
class ClientProfile:
    id: int
    name: str
    notes: str = ""
    keep_audio: bool = False
    retroflex: bool = False  # which /r/ is drawn
    calibration: bytes | None = None


@dataclass(frozen=True)
class PracticeAttempt:
    id: int | None
    client: int
    time_s: float  # since the epoch
    word: str
    ipa: str
    focus: int
    language: str | None
    sound: str
    score: float | None  # 0 to 100; None where the gauge was withheld
    hint: str
    doubt: str  # why it was withheld
    f3_hz: float | None
    duration_s: float
    hidden: bool  # the display was
    calibrated: bool
    model: str  # the audio model's fingerprint
    rating: Rating | None = None
    note: str = ""


def default_folder() -> Path:
    return user_data_path("vtlive", appauthor=False) / "studio"


class Store:
    """Any thread may use it. Each change is on the disk when its call returns."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is None or not folder.exists():  # a folder that the user chose may hold other things
            folder = folder or default_folder()
            make_private_folder(folder)
        self.path = folder / "clients.sqlite"
        self._database = Database(self.path, _SCHEMA, SCHEMA_VERSION)
        self._run = self._database.run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def setting(self, name: str) -> str | None:
        return next((value for (value,) in self._run("SELECT value FROM setting WHERE name = ?", name)), None)

    def remember(self, name: str, value: str) -> None:
        self._run("REPLACE INTO setting VALUES (?, ?)", name, value)

    def clients(self) -> list[ClientProfile]:
        rows = self._run("SELECT id, name, notes, keep_audio, retroflex, calibration FROM client")
        clients = [ClientProfile(*row[:3], bool(row[3]), bool(row[4]), row[5]) for row in rows]  # type: ignore[call-arg]
        return sorted(clients, key=lambda client: client.name.casefold())

    def add_client(self, name: str) -> ClientProfile:
        name = self._checked(name, None)
        return ClientProfile(self._run("INSERT INTO client (name) VALUES (?) RETURNING id", name)[0][0], name)

    def save_client(self, client: ClientProfile) -> ClientProfile:
        client = replace(client, name=self._checked(client.name, client.id))
        changes = "name = ?, notes = ?, keep_audio = ?, retroflex = ?, calibration = ?"
        self._run(f"UPDATE client SET {changes} WHERE id = ?", *astuple(client)[1:], client.id)
        return client

    def _checked(self, name: str, own: int | None) -> str:
        name = unicodedata.normalize("NFC", " ".join(name.split()))
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise VtliveError(f"a client needs a name or initials, of at most {MAX_NAME_LENGTH} characters")
        if any(other.id != own and other.name.casefold() == name.casefold() for other in self.clients()):
            raise VtliveError("there is already a client of that name: add an initial to tell them apart")
        return name

    def delete_client(self, client: int) -> None:
        """With their attempts, sound, notes and calibration."""
        self._run("DELETE FROM client WHERE id = ?", client)
        self._database.purge()

    def add_attempt(self, attempt: PracticeAttempt, frames: Frames, take: Take | None = None) -> PracticeAttempt:
        """The sound is stored only if the client's `keep_audio` is on."""
        packed, marks = _pack(frames), ", ".join("?" * len(fields(PracticeAttempt)))
        with self._database.transaction() as database:
            number = database.execute(f"INSERT INTO attempt VALUES ({marks})", astuple(attempt)).lastrowid
            database.execute("INSERT INTO movement VALUES (?, ?)", (number, packed))
            if take and database.execute("SELECT keep_audio FROM client WHERE id = ?", (attempt.client,)).fetchone()[0]:
                pcm = np.rint(take.samples.clip(-1, 1) * 32767).astype("<i2").tobytes()
                database.execute("INSERT INTO audio VALUES (?, ?, ?)", (number, take.sample_rate, pcm))
        return replace(attempt, id=number)

    def save_attempt(self, attempt: PracticeAttempt) -> None:
        """Its rating and note: the rest is what was measured."""
        self._run("UPDATE attempt SET rating = ?, note = ? WHERE id = ?", attempt.rating, attempt.note, attempt.id)

    def delete_attempt(self, attempt: PracticeAttempt) -> None:
        self._run("DELETE FROM attempt WHERE id = ?", attempt.id)

    def attempts(self, client: int) -> list[PracticeAttempt]:
        """Oldest first."""
        rows = self._run("SELECT * FROM attempt WHERE client = ? ORDER BY time_s, id", client)
        return [PracticeAttempt(*row) for row in rows]

    def frames(self, attempt: PracticeAttempt) -> Frames:
        for (packed,) in self._run("SELECT frames FROM movement WHERE attempt = ?", attempt.id):
            return _unpack(packed)
        raise VtliveError("that attempt has been discarded")

    def take(self, attempt: PracticeAttempt) -> Take | None:
        for rate, pcm in self._run("SELECT sample_rate, pcm16 FROM audio WHERE attempt = ?", attempt.id):
            return Take(np.frombuffer(pcm, "<i2").astype(np.float32) / 32767, rate)
        return None

    def count_audio(self, client: int) -> int:
        return self._run("SELECT count(*) FROM audio JOIN attempt ON attempt = id WHERE client = ?", client)[0][0]

    def erase_audio(self, client: int) -> None:
        self._run("DELETE FROM audio WHERE attempt IN (SELECT id FROM attempt WHERE client = ?)", client)
        self._database.purge()


def _pack(frames: Frames) -> bytes:
    """Each point's steps through time are small numbers, which compress well."""
    steps = np.diff(np.rint(frames.contours / _STEP_MM), axis=0, prepend=0).astype(np.int16)
    kept = ("articulators", "tract_variables", "signals", "variable_names", "signal_names")
    np.savez_compressed(file := io.BytesIO(), steps=steps.T.copy(), **{name: getattr(frames, name) for name in kept})
    return file.getvalue()


def _unpack(packed: bytes) -> Frames:
    """Release 0.1.0 named no channels, and stored those that frames have by default."""
    with np.load(io.BytesIO(packed)) as stored:
        contours = np.ascontiguousarray(stored["steps"].T.cumsum(0) * _STEP_MM, np.float32)
        articulators, phones = tuple(stored["articulators"].tolist()), [""] * len(contours)
        names: dict = {key: tuple(stored[key].tolist()) for key in ("variable_names", "signal_names") if key in stored}
        return Frames(0, articulators, contours, stored["tract_variables"], stored["signals"], phones, **names)
