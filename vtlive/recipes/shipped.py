"""Rebuilding a shipped model from data. Each stage keeps its result in a work folder, so a stopped run resumes."""

import shutil
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from rich.progress import track
from safetensors.torch import save_file

from vtlive.files.output import atomic_output
from vtlive.learn import vtl
from vtlive.learn.export import write_model
from vtlive.learn.networks.geometry import learn_geometry, load_decoder
from vtlive.learn.teacher.blend import Teacher
from vtlive.learn.teacher.fit_table import fit_teacher
from vtlive.learn.teacher.formant_network import formants_hz, learn_formants, load_formants, resonant_shapes
from vtlive.learn.teacher.measured import read_speakers
from vtlive.recipes.audio_data.clips import Clips
from vtlive.recipes.audio_data.formant_vowels import sing
from vtlive.recipes.audio_data.labelled_speech import label_speech
from vtlive.recipes.audio_data.vtl_syllables import speak
from vtlive.recipes.audio_model import learn_audio
from vtlive.recipes.phoneme_model import learn_phonemes
from vtlive.recipes.speech_corpus import read_utterances

# How much each stage makes, or how many steps it takes.
SIZES = {"outlines": 48_000, "geometry": 100_000, "resonances": 12_000, "formants": 15_000, "teacher": 700}
SIZES |= {
    "babble": 1800,
    "phonemes": 8000,
    "speech": 100_000,
    "vowels": 4000,
    "syllables": 160,
    "audio": 19_500,
    "polishing": 1200,
}


def _stage(path: Path, make: Callable[[Path], object]) -> Path:
    if not path.exists():
        with atomic_output(path) as partial:
            make(partial)
    return path


def _measured(path: Path, measure: Callable[[np.ndarray], np.ndarray], parameters: np.ndarray) -> np.ndarray:
    """VocalTractLab's answer for each row of parameters. It holds the interpreter's lock, so processes share them."""

    def make(partial: Path) -> None:
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            results = pool.map(measure, parameters, chunksize=100)
            np.save(partial, np.array(list(track(results, f"Measuring {path.stem}", len(parameters)))))

    return np.load(_stage(path, make))


def rebuild_phonemes(
    data: Path, out: Path, work: Path, leave_out: Collection[str] = (), sizes: dict[str, int] = SIZES
) -> None:
    """Geometry, formants, the teacher's table and then the GRU."""
    speakers, speech = read_speakers(data, leave_out), read_utterances(data)

    def geometry(partial: Path) -> None:
        parameters = vtl.scattered(vtl.stock_shapes(), sizes["outlines"], seed=0)
        outlines = _measured(work / "outlines.npy", vtl.outline, parameters)
        save_file(
            learn_geometry(parameters, outlines, work / "geometry.checkpoint", sizes["geometry"]).state_dict(), partial
        )

    def formants(partial: Path) -> None:
        parameters = vtl.scattered(resonant_shapes(), sizes["resonances"], seed=2, widest=0.12)
        hertz = _measured(work / "resonances.npy", formants_hz, parameters)
        save_file(
            learn_formants(parameters, hertz, work / "formants.checkpoint", sizes["formants"]).state_dict(), partial
        )

    _stage(work / "geometry.safetensors", geometry)
    _stage(work / "formants.safetensors", formants)
    # What depends on the choice of speakers is kept apart, so that one work folder serves every choice.
    decoder, own = load_decoder(work), work / "-".join(["speakers", *(speaker.name for speaker in speakers)])
    table = _stage(
        own / "teacher.json",
        lambda partial: fit_teacher(
            speakers, decoder, load_formants(work), own / "teacher.checkpoint", sizes["teacher"]
        ).save(partial),
    )
    encoder = learn_phonemes(
        Teacher.load(table), speech, own / "phonemes.checkpoint", sizes["babble"], sizes["phonemes"]
    )
    write_model(out, "phonemes", encoder, decoder)
    for path in (work / "geometry.safetensors", work / "formants.safetensors", table):
        shutil.copy(path, out)


def rebuild_audio(data: Path, out: Path, work: Path, phonemes: Path, sizes: dict[str, int] = SIZES) -> None:
    """Label real speech and synthesize more with the teacher in the folder `phonemes`, then train the GRU."""
    teacher, formants = Teacher.load(phonemes / "teacher.json"), load_formants(phonemes)
    makers: dict[str, Callable[[], Clips]] = {
        "speech": lambda: label_speech(read_utterances(data)[: sizes["speech"]], data, teacher, formants),
        "vowels": lambda: sing(teacher, formants, sizes["vowels"]),
        "syllables": lambda: speak(teacher, sizes["syllables"]),
    }
    clips = {}
    for kind, make in makers.items():
        if not (path := work / f"{kind}.safetensors").exists():
            with atomic_output(path) as partial:
                make().save(partial)
        clips[kind] = Clips.load(path)
    write_model(out, "audio", learn_audio(clips, work, sizes["audio"], sizes["polishing"]), load_decoder(phonemes))
    shutil.copy(phonemes / "geometry.safetensors", out)
