"""All that ships and is made from data, and the rebuilding of one or all of them."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vtlive.engine import load_model
from vtlive.engine.model_json import read_description
from vtlive.errors import VtliveError
from vtlive.files.output import Ours, atomic_output, holds_only, refuse_inputs
from vtlive.learn.model_folder import REBUILT_FILES, is_model_folder
from vtlive.learn.networks.geometry import GEOMETRY_FILE
from vtlive.learn.teacher.blend import TABLE_FILE
from vtlive.learn.teacher.formant_network import FORMANTS_FILE
from vtlive.recipes import area_table, audio_model, phoneme_model, synthesizer, vowel_norms
from vtlive.recipes.speech_corpus import speech_files
from vtlive.recipes.stages import Run, Size


class Recipe(NamedTuple):
    place: str  # in the repository
    make: Callable[[Run, Path], None]
    sizes: dict[str, Size]
    ours: Ours
    taught: bool = False  # it learns from the phoneme model


def _is_rebuilt(kind: str, folder: Path) -> bool:
    """A model that `train` or `adapt` made is a user's own work."""
    rebuilt = map(re.escape, REBUILT_FILES)
    if not (is_model_folder(folder) and holds_only(folder, *rebuilt) and (folder / GEOMETRY_FILE).exists()):
        return False
    try:
        return read_description(folder).kind == kind
    except ValueError:
        return False


# In the order in which `all` makes them.
RECIPES = {
    "phonemes": Recipe("models/phonemes", phoneme_model.make, phoneme_model.SIZES, partial(_is_rebuilt, "phonemes")),
    "audio": Recipe("models/audio", audio_model.make, audio_model.SIZES, partial(_is_rebuilt, "audio"), taught=True),
    "synthesizer": Recipe(
        "models/synthesizer/surrogate.safetensors", synthesizer.make, synthesizer.SIZES, synthesizer.made, taught=True
    ),
    "areas": Recipe("vtlive/tract/areas.json", area_table.make, area_table.SIZES, area_table.made, taught=True),
    "norms": Recipe("vtlive/studio/norms.json", vowel_norms.make, vowel_norms.SIZES, vowel_norms.made),
}


def _holds_all(folder: Path) -> bool:
    places = {recipe.place: recipe.ours for recipe in RECIPES.values()}
    return holds_only(folder, *(f"{re.escape(place)}(/.*)?" for place in places)) and all(
        ours(folder / place) for place, ours in places.items() if (folder / place).exists()
    )


def _teacher(folder: Path | None) -> Path:
    folder = load_model("phonemes", folder).folder
    for name in (TABLE_FILE, GEOMETRY_FILE, FORMANTS_FILE):
        if not (folder / name).is_file():
            raise VtliveError(f"{folder} has no {name}: --teacher takes what `vtlive rebuild phonemes` made")
    return folder


def rebuild(
    name: str,
    out: Path,
    work: Path,
    data: Path | None = None,
    teacher: Path | None = None,
    leave_out: Sequence[str] = (),
    seed: int = 0,
    trial: bool = False,
    overwrite: bool = False,
) -> None:
    """Make one recipe's result at `out`. With the name "all", `out` is a folder laid out as the repository is."""
    everything = name == "all"
    if everything and teacher:
        raise VtliveError("`rebuild all` learns from the phoneme model that it makes, so it takes no --teacher")
    source = _teacher(teacher) if not everything and RECIPES[name].taught else None
    refuse_inputs(out, (data, teacher, source, work))
    if work.resolve().is_relative_to(out.resolve()):  # even if neither exists yet
        raise VtliveError(f"the output {out} would replace the work folder {work}; choose another name")
    if work.exists() and not work.is_dir():
        raise VtliveError(f"--work takes a folder, and {work} is a file")
    if everything and data:
        speech_files(data)  # so that no missing recording ends the run after the first model
    with atomic_output(out, overwrite, _holds_all if everything else RECIPES[name].ours) as made:
        for recipe in RECIPES.values() if everything else [RECIPES[name]]:
            sizes = {key: size.trial if trial else size.full for key, size in recipe.sizes.items()}
            path = made / recipe.place if everything else made
            path.parent.mkdir(parents=True, exist_ok=True)
            recipe.make(Run(work, seed, sizes, data, source or made / RECIPES["phonemes"].place, leave_out), path)
