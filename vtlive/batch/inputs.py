"""From files, folders and globs to a list of inputs, each with an output name of its own."""

import glob
import os
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

from vtlive.audio.file import VIDEO_SUFFIXES, open_audio
from vtlive.errors import VtliveError
from vtlive.files.output import refuse_inputs


def _folded(name: Path) -> str:
    """Names that differ only in case or in Unicode form are one file on macOS and Windows."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def _leads_back(path: Path, start: Path) -> bool:
    """Whether this is a link to a folder that holds the link, or that holds the start of the search."""
    linked = path.is_symlink() and path.is_dir()
    return linked and any(each.resolve().is_relative_to(path.resolve()) for each in (path.parent, start))


def _walk(start: Path, skip: Path | None, problems: list[VtliveError]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder once, with its files' names, but nothing hidden. Links come last, so a folder keeps its own name."""

    def unreadable(error: OSError) -> None:
        problems.append(VtliveError(f"{error.filename}: {error.strerror}"))

    tops, seen = deque([start]), {skip} - {start.resolve()}
    while tops:
        for root, folders, files in os.walk(tops.popleft(), onerror=unreadable):
            if (real := Path(root).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if name[0] != ".")
            links = (path for name in folders if (path := Path(root, name)).is_symlink())
            tops += (link for link in links if not _leads_back(link, start))
            yield Path(root), sorted(name for name in files if name[0] != ".")


def _expand(pattern: Path) -> list[Path]:
    """What a glob matches. Python's own `**` would go round a cycle of links."""
    if "**" not in pattern.parts:
        return [path for path in map(Path, glob.glob(str(pattern))) if not _leads_back(path, path.parent)]  # noqa: PTH207
    at = pattern.parts.index("**")
    tops = filter(Path.is_dir, _expand(Path(*pattern.parts[:at])))
    folders = (folder for top in tops for folder, _ in _walk(top, None, []))
    return [path for each in folders for path in _expand(Path(glob.escape(str(each)), *pattern.parts[at + 1 :] or "*"))]


def _kind_passed_over(path: Path, suffixes: Collection[str]) -> str:
    """The kind of a file that is to be passed over; empty for an input."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        return suffix or "without a suffix"
    if suffix in VIDEO_SUFFIXES:
        try:
            open_audio(path)
        except VtliveError as error:  # its job reports any other
            return f"{suffix} without sound" if str(error).endswith("holds no sound") else ""
    return ""


def _listed(folder: Path, names: list[str], below: Path, suffixes: Collection[str]) -> dict[Path, tuple[Path, str]]:
    """Each file's name under the output folder, and its kind if it is no input."""
    kinds = {folder / name: _kind_passed_over(folder / name, suffixes) for name in names}
    videos = {path for path in kinds if path.suffix.lower() in VIDEO_SUFFIXES}
    taken = {path.stem for path, kind in kinds.items() if not kind and path not in videos}
    # A video beside its own sound or labels keeps its suffix, and leaves them the plain name.
    return {
        path: (below / (path.name + path.suffix * (path in videos and path.stem in taken)), kind)
        for path, kind in kinds.items()
    }


def find_inputs(
    arguments: Iterable[Path], suffixes: Collection[str], out: Path
) -> tuple[dict[Path, Path], list[VtliveError], dict[Path, str]]:
    """Each input's absolute path with its name under `out`; what names no input; and the kind of each file passed over.

    A folder gives the files below it that have one of the suffixes, and its layout is kept. Globs are expanded here
    too, because Windows' shells do not, and because a corpus can be too long for a command line.
    """
    if os.path.lexists(out) and not out.is_dir():
        raise VtliveError(f"--out takes a folder, and {out} is a file")
    # These go by a file's real folder, so that it counts once however it is reached. A link to a file is one more.
    inputs: dict[Path, tuple[Path, Path]] = {}
    passed: dict[Path, tuple[Path, str]] = {}
    problems: list[VtliveError] = []
    real = cache(Path.resolve)
    for argument in arguments:
        globbed = not argument.exists()
        matches = sorted(_expand(argument)) if globbed else [argument]
        any_suffix = "*" in argument.suffix + argument.name[-1:]
        found: dict[Path, tuple[Path, str]] = {}
        for match in matches:
            if match.is_dir():
                for folder, names in _walk(match, out.resolve(), problems):
                    found |= _listed(folder, names, folder.relative_to(match.parent if globbed else match), suffixes)
            else:
                kind = _kind_passed_over(match, suffixes if any_suffix else [match.suffix.lower()]) if globbed else ""
                found[match] = Path(match.name), kind
        if all(kind for _, kind in found.values()):
            hint = "; to take files that were passed over, name them or give a glob" * bool(found)
            problems.append(
                VtliveError(f"{argument}: " + (f"no input found in it{hint}" if matches else "no such file"))
            )
        for path in sorted(found, key=lambda path: real(path.parent) != path.parent.absolute()):  # links last
            name, kind = found[path]
            entry, absolute = real(path.parent) / path.name, Path(os.path.abspath(path))  # noqa: PTH100
            if kind:
                passed.setdefault(entry, (absolute, kind))
            else:
                inputs.setdefault(entry, (absolute, name))
    return dict(inputs.values()), problems, dict(each for entry, each in passed.items() if entry not in inputs)


def input_guard(inputs: Iterable[Path | None]) -> Callable[[Path], None]:
    """`refuse_inputs` for each of a batch's output files, in a time that does not grow with the number of inputs."""
    by_inode = defaultdict(list)
    for path in inputs:
        if path and path.exists():
            by_inode[path.stat().st_ino].append(path)
    return lambda output: refuse_inputs(output, by_inode[output.stat().st_ino] if output.exists() else ())


def output_names(inputs: dict[Path, Path]) -> dict[Path, Path]:
    """Each input's name without its suffix. Inputs that would share one keep their folders, or their suffixes."""
    names = {path: name.with_suffix("") for path, name in inputs.items()}
    for with_suffix in (False, True):
        for group in _clashes(names):
            one_drive = len({path.drive for path in group}) == 1
            top = Path(os.path.commonpath(path.parent for path in group)) if one_drive else None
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


def _clashes(names: dict[Path, Path]) -> list[list[Path]]:
    groups = defaultdict(list)
    for path, name in names.items():
        groups[_folded(name)].append(path)
    return [group for group in groups.values() if len(group) > 1]
