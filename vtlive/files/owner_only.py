"""Files and folders that no other account can read: keys, clients' records and recorded voices."""

from pathlib import Path


def make_private_file(path: Path) -> None:
    """Create the file if it is missing, with no moment at which others may open it."""
    path.touch(0o600)
    path.chmod(0o600)


def make_private_folder(path: Path) -> None:
    """Create the folder and its parents if they are missing. What is made inside it is out of others' reach."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
