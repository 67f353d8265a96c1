"""From files, folders and globs to a list of inputs, each with an output name of its own."""

import glob
import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from vtlive.errors import VtliveError


def _folded(name: Path) -> str:
    """Names that differ only in case or in Unicode form are one file on macOS and Windows."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def _in_folder(folder: Path, suffixes: Collection[str], skip: Path) -> list[Path]:
    found = []
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(root, name).resolve() != skip)
        paths = (Path(root, name) for name in sorted(files) if name[0] != ".")
        found += [path for path in paths if path.suffix.lower() in suffixes]
    return found


def find_inputs(
    arguments: Iterable[Path], suffixes: Collection[str], out: Path
) -> tuple[dict[Path, Path], list[VtliveError]]:
    """Each input's absolute path with its name under the output folder; and the arguments that name nothing.

    A folder gives the files below it that have one of the suffixes, and its layout is kept. Globs are expanded here
    too, because Windows' shells do not, and because a corpus can be too long for a command line.
    """
    inputs: dict[Path, Path] = {}
    missing = []
    for argument in arguments:
        globbed = not argument.exists()
        matches = sorted(map(Path, glob.glob(str(argument), recursive=True))) if globbed else [argument]  # noqa: PTH207
        found: dict[Path, Path] = {}
        for match in matches:
            if match.is_dir():
                below = _in_folder(match, suffixes, out.resolve())
                found |= {path: path.relative_to(match.parent if globbed else match) for path in below}
            elif not globbed or match.suffix.lower() in suffixes or "*" not in argument.suffix + argument.name[-1]:
                found[match] = Path(match.name)
        if not found:
            missing.append(VtliveError(f"{argument}: " + ("no input found in it" if matches else "no such file")))
        for path, name in found.items():
            inputs.setdefault(Path(os.path.abspath(path)), name)  # noqa: PTH100  # a link keeps its own name
    return inputs, missing


def output_names(inputs: dict[Path, Path]) -> dict[Path, Path]:
    """Each input's name without its suffix. Inputs that would share one keep their folders, or their suffixes."""
    names = {path: name.with_suffix("") for path, name in inputs.items()}
    for with_suffix in (False, True):
        for group in _clashes(names):
            top = Path(os.path.commonpath(path.parent for path in group)) if _one_drive(group) else None
            for path in group:
                below = path.relative_to(top) if top else Path(path.drive.strip(":\\/"), *path.parts[1:])
                if with_suffix:
                    names[path] = names[path].with_name(path.name)
                elif len(below.parts) > 1:
                    names[path] = below.with_suffix("")
    while clashes := _clashes(names):
        for group in clashes:
            for number, path in enumerate(sorted(group)[1:], 2):
                names[path] = names[path].with_name(f"{names[path].name}-{number}")
    return names


def _one_drive(paths: list[Path]) -> bool:
    return len({path.drive for path in paths}) == 1


def _clashes(names: dict[Path, Path]) -> list[list[Path]]:
    groups = defaultdict(list)
    for path, name in names.items():
        groups[_folded(name)].append(path)
    return [group for group in groups.values() if len(group) > 1]
