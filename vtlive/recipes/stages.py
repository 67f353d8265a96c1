"""One run of a recipe: what it is made from, the stages that it keeps, and the record of both."""

import ast
import hashlib
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec

import msgspec

from vtlive.checksum import checksum
from vtlive.engine.model_json import Provenance
from vtlive.errors import VtliveError
from vtlive.learn.provenance import joint_checksum, provenance
from vtlive.learn.teacher.blend import TABLE_FILE

_PACKAGE = Path(__file__).resolve().parents[1]
Arguments = ParamSpec("Arguments")


class Size(NamedTuple):
    """How much a stage makes, or how many steps it takes."""

    full: int
    trial: int


# Taken at import, since the files may be edited during the hours for which this code runs.
_ORIGIN = provenance(None, None, {})
_SOURCES = {
    ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path.read_bytes()
    for path in _PACKAGE.rglob("*.py")
}


@cache
def _parsed(source: bytes) -> tuple[str, list[str]]:
    """A module without its comments and layout, and the modules that it may import."""
    tree = ast.parse(source)
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    names = [name for node in imports for each in node.names for name in (node.module, f"{node.module}.{each.name}")]
    return ast.dump(tree), list(filter(None, names))


def _code_sha256(module: str) -> str:
    """Of a module and all of vtlive that it imports."""
    code, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) in _SOURCES and name not in code:
            code[name], imported = _parsed(_SOURCES[name])
            waiting += imported
    return hashlib.sha256("".join(code[name] for name in sorted(code)).encode()).hexdigest()


@dataclass
class Run:
    work: Path
    seed: int
    sizes: dict[str, int]
    data_folder: Path | None
    teacher_folder: Path
    leave_out: Sequence[str]
    _read: dict[str, str] = field(default_factory=dict)  # the hashes of the data and the teacher, once they are used
    _known: dict[Path, str] = field(default_factory=dict)  # what identifies each folder that a stage may be given

    def data(self, files: Callable[[Path], Sequence[Path]]) -> Path:
        """The data folder, of which the recipe will read the files that `files` finds in it."""
        if self.data_folder is None:
            raise VtliveError("this is made from data: name its folder with --data")
        return self._reading("data", self.data_folder, files(self.data_folder))

    def teacher(self) -> Path:
        """The folder of the phoneme model to learn from."""
        folder, patterns = self.teacher_folder, ("*.onnx", "*.safetensors", TABLE_FILE)
        return self._reading("teacher", folder, sorted(path for pattern in patterns for path in folder.glob(pattern)))

    def _reading(self, role: str, folder: Path, files: Sequence[Path]) -> Path:
        checksums = list(map(checksum, files))
        self._read[role] = joint_checksum(checksums)
        # To a stage it also matters which file has which name.
        listing = "\n".join([*(os.path.relpath(path, folder) for path in files), *checksums])
        self._known[folder] = self._known.get(folder, "") + hashlib.sha256(listing.encode()).hexdigest()
        return folder

    def stage(
        self,
        make: Callable[Concatenate[Path, int, Arguments], None],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Path:
        """The folder that `make(folder, seed, *arguments)` fills, with its results and any checkpoint.

        The folder is named for the seed, the arguments and the code of `make`. So only the same stage is ever resumed
        or reused, and nothing else in the work folder is touched. A path must be the data, the teacher or a stage.
        """
        about = {"seed": self.seed, "arguments": [*arguments, named], "code": _code_sha256(make.__module__)}
        record = msgspec.json.encode(about, enc_hook=self._known.__getitem__)
        folder = self.work / f"{make.__name__}-{hashlib.sha256(record).hexdigest()[:16]}"
        self._known[folder] = folder.name
        if (folder / "finished.json").exists():
            print(f"Reusing {folder}", file=sys.stderr)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            make(folder, self.seed, *arguments, **named)
            (folder / "finished.json").write_bytes(record)
        return folder

    def provenance(self, **settings: object) -> Provenance:
        taught = {"teacher_sha256": self._read["teacher"]} if "teacher" in self._read else {}
        settings = {**self.sizes, **settings, **taught}
        return msgspec.structs.replace(_ORIGIN, seed=self.seed, data_sha256=self._read.get("data"), settings=settings)
