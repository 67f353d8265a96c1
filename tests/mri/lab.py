"""A made-up lab: a speaker who is the shipped model, saved in each of the corpus layouts."""

from functools import cache

import numpy as np
from praatio import textgrid
from scipy.io import savemat

from vtlive import FRAME_S
from vtlive.audio.file import write_wav
from vtlive.cli import main
from vtlive.engine import animate

SHIFT_MM = np.array([-70.0, -55.0])


def run(*arguments):
    """Run a command. Gives its error message, or None if it succeeded."""
    try:
        main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code or None
    return None


@cache
def sentence(number):
    """Its (symbol, duration_ms) pairs, which read the same as IPA and SAMPA, and its frames."""
    random = np.random.default_rng(number)
    symbols = [str(random.permutation(list(kind))[0]) for _ in range(5) for kind in ("ptkms", "aiu")]
    phones = [("", 180), *((symbol, 18 * int(random.integers(5, 9))) for symbol in symbols), ("", 180)]
    return phones, animate(phones)[:-1]


def write_grid(path, numbers, tiers=("sentence", "phones"), pause="", relabel=None):
    sentences, phones, now_s = [], [], 0.0
    for number in numbers:
        start_s = now_s
        for symbol, duration_ms in sentence(number)[0]:
            end_s = round(now_s + duration_ms / 1000, 4)
            phones.append((now_s, end_s, (relabel or {}).get(symbol, symbol) or pause))
            now_s = end_s
        sentences.append((start_s, now_s, f"<b>sentence</b> $x^{{ {number}$"))
    grid = textgrid.Textgrid()
    for name, entries in zip(tiers, (sentences, phones), strict=True):
        if name:
            grid.addTier(textgrid.IntervalTier(name, entries, 0, now_s))
    grid.save(str(path), "long_textgrid", True)
    return now_s


def traced(numbers, rate):
    """The times of frames at a rate, and each articulator's (T, 50, 2) in them."""
    runs = [sentence(number)[1] for number in numbers]
    contours = np.concatenate([frames.contours for frames in runs])
    time_s = np.arange(int((len(contours) - 1) * FRAME_S * rate) + 1) / rate
    before, share = np.divmod(time_s / FRAME_S, 1)
    before, share = before.astype(int), share[:, None, None, None]
    moved = contours[before] * (1 - share) + contours[np.minimum(before + 1, len(contours) - 1)] * share
    return time_s, dict(zip(runs[0].articulators, moved.swapaxes(0, 1), strict=True))


def write_npz(folder, number, articulators=None, change=None, sound=False):
    folder.mkdir(parents=True, exist_ok=True)
    time_s, lines = traced([number], 1 / FRAME_S)
    arrays = {name: line + SHIFT_MM for name, line in lines.items() if name in (articulators or lines)}
    arrays["time_s"] = time_s
    np.savez(folder / f"{number:03}.npz", **(change(arrays) if change else arrays))
    write_grid(folder / f"{number:03}.TextGrid", [number])
    if sound:
        # A tone for each phone, so that the sound tells them apart.
        phones = sentence(number)[0]
        hz = np.repeat(
            [(symbol and 250 * ("ptkmsaiu".index(symbol) + 1)) or 0 for symbol, _ in phones],
            [16 * ms for _, ms in phones],
        )
        write_wav(folder / f"{number:03}.wav", 0.2 * np.sin(2 * np.pi * np.cumsum(hz) / 16000) * (hz > 0), 16000)


def write_artspeech(folder, numbers, articulators, later=False, relabel=None):
    """Pixels with y down and the face to the left, in either shape and direction."""
    contours = folder / "inference_contours"
    contours.mkdir(parents=True)
    rate, pixel_mm = (50, 1.618) if later else (55, 1.412)
    lines = traced(numbers, rate)[1]
    for name in articulators:
        for frame, line in enumerate(lines[name]):
            pixels = (60 - line / pixel_mm)[:: -1 if frame % 3 else 1]
            own = {"soft-palate": "soft-palate-midline", "arytenoid": "arytenoid-cartilage"}.get(name, name)
            np.save(contours / f"{frame + 1:04}_{own}.npy", pixels.T if frame % 2 else pixels)
    stem = f"{folder.parent.name}_{folder.name}"
    path = folder / (f"{stem}_adjusted.textgrid" if later else f"vol_{stem}.textgrid")
    write_grid(path, numbers, ("SentenceTier", "PhonTier"), "#", relabel)


def write_span(path, number, rate=23.18):
    lines = traced([number], rate)[1]
    sections = [
        ("epiglottis", "tongue", "lower-incisor", "lower-lip"),
        ("pharynx", "border"),
        ("upper-incisor", "soft-palate", "nose", "nose", "upper-lip"),
    ]
    frames = np.empty(len(lines["tongue"]), object)
    for frame in range(len(frames)):
        segments = np.empty(3, object)
        for at, names in enumerate(sections):
            parts = [lines[n][frame, ::-1] * (-0.34, 0.34) if n in lines else [[34, 34], [34, -34]] for n in names]
            labels = np.repeat(np.arange(len(parts)) + 1, [len(part) for part in parts])
            segments[at] = {"v": np.concatenate(parts), "i": labels}
        frames[frame] = {"frameNo": frame + 1, "contours": {"segment": segments}}
    savemat(path, {"trackdata": frames})
    write_grid(path.with_suffix(".TextGrid"), [number])
