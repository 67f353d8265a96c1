"""What made a model: the code, the seed, the data and the settings."""

import hashlib
import json
import subprocess
from collections.abc import Iterable, Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import vtlive
from vtlive.checksum import checksum
from vtlive.engine.model_json import Provenance


def joint_checksum(checksums: Iterable[str]) -> str:
    return hashlib.sha256(bytes.fromhex("".join(sorted(checksums)))).hexdigest()


def hash_files(paths: Iterable[Path]) -> str:
    """One SHA-256 of the files' contents, whatever their names, places and order."""
    return joint_checksum(map(checksum, paths))


def _commit() -> str | None:
    """That of a clone, with `-dirty` if it has changes, or the one that pip installed from."""
    root = Path(vtlive.__file__).parents[1]
    if not (root / ".git").exists():
        origin = json.loads(distribution("vtlive").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def provenance(seed: int | None, data_sha256: str | None, settings: Mapping[str, Any]) -> Provenance:
    """Take it as a run starts. A model is shared, so its settings should hold no paths or people's names."""
    return Provenance(distribution("vtlive").version, _commit(), seed, data_sha256, dict(settings))
