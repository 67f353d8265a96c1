"""How well `vtlive fit` does: python benchmarks/fit.py DATA [known] [race] [words] [xray] [paper]

known  sound synthesized from known targets: how far the fitted tongue is from the true one
race   CPU time to reach the error of the paper's method after ten minutes, which fit_paper.json records
words  formants of the resynthesis by Praat against the corpus's own (2 min)
xray   virtual sensors against pellets (4 min)
paper  run the paper's method again for ten minutes, and rewrite fit_paper.json

Without names it runs the first two. The test items were fixed before any tuning, which used `--tuning`'s items
(the stock vowels are in both sets).
"""

import argparse
import csv
import json
import time
from pathlib import Path

import numpy as np
import parselmouth
import torch
from praatio import textgrid

from vtlive import FRAME_S
from vtlive.audio.file import read_audio
from vtlive.audio.mfcc import SAMPLE_RATE
from vtlive.engine import Frames, animate, load_model, replay_audio
from vtlive.files import read_phones
from vtlive.fit import descent, random_search
from vtlive.fit.original import listen
from vtlive.fit.result import frames_of
from vtlive.fit.start import find_start
from vtlive.fit.target_approximation import GROUPS, HIGH, LOW, NAMES, SCALE, Targets, time_constants_s
from vtlive.learn import vtl
from vtlive.learn.teacher.measured import from_contours
from vtlive.learn.vtl import SHAPE
from vtlive.learn.vtl_sound import synthesize
from vtlive.phones import TimedPhone, parse_phone
from vtlive.phones.segment import PAUSE
from vtlive.tract.polyline import nearest_on

TEST = {"talkers": ("m01", "w01", "b01"), "tasks": ("tp002", "tp004"), "said": ("ɑ i u", "æ ɝ ɔ", "s i t ɑ", "m ʌ k ɛ")}
TUNING = {"talkers": ("m03", "w03", "b03"), "tasks": ("tp005",), "said": ("ɪ ʊ ɛ", "ʃ u p æ")}
CEILINGS_HZ = {"men": 5000, "women": 5500, "children": 6500}
SENSORS = [f"T{number}{axis}" for number in (1, 2, 3, 4) for axis in "xy"]
PAPER_RUN, PAPER_S = Path(__file__).with_name("fit_paper.json"), 600


def fitted(samples, phones=None, embodiment=True):
    """The best attempt and its frames."""
    original = listen(samples, phones)
    start = find_start(original, phones)
    best = min(descent.search(original, start, embodiment), key=lambda tried: tried.error)
    return best, frames_of(original, start, best.targets)


def heard(samples):
    return Frames.join(list(replay_audio(load_model("audio"), [samples], SAMPLE_RATE)))


def pearson(a, b):
    known = np.isfinite(a) & np.isfinite(b)
    return np.corrcoef(a[known], b[known])[0, 1]


def show(name, values, digits=2):
    print(f"  {name:44}" + "".join(f"{value:7.{digits}f}" for value in values), flush=True)


def praat_formants(samples, times_s, group):
    tracks = parselmouth.Sound(samples, SAMPLE_RATE).to_formant_burg(maximum_formant=CEILINGS_HZ[group])
    return np.array([[tracks.get_value_at_time(n, at) for n in (1, 2, 3)] for at in times_s])


def words_of(data, talker):
    with (data / "vowels" / "vowels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["speaker"] == talker]
    return [(row, read_audio(data / "vowels" / f"{row['word']}.flac", SAMPLE_RATE)[0]) for row in rows]


def words(data, items):
    print("Words: r with the corpus's F1, F2 and F3, then the median error of each in per cent")
    for talker in items["talkers"]:
        found, wanted = {"resynthesis": [], "the recording itself": []}, []
        for row, samples in words_of(data, talker):
            # The corpus does not say when it measured, so this takes the usual place of a vowel's steady state.
            times_s = np.interp(np.linspace(0.2, 0.45, 6), (0, 1), (float(row["start_s"]), float(row["end_s"])))
            wanted.append([float(row[f"f{n}_hz"] or "nan") for n in (1, 2, 3)])
            for own, sound in zip(found.values(), (fitted(samples)[0].samples, samples), strict=True):
                own.append(np.nanmedian(praat_formants(sound, times_s, row["group"]), 0))
        for name, own in found.items():
            errors = 100 * np.nanmedian(np.abs(np.divide(own, wanted) - 1), 0)
            show(f"{talker}, {name}", [*map(pearson, np.transpose(own), np.transpose(wanted)), *errors], 3)
        show(f"{talker}, resynthesis against the recording", map(pearson, *map(np.transpose, found.values())), 3)


def sequence(data, talker):
    """/ɑ i u eɪ oʊ/: the middle 0.2 s of five of a talker's vowels, faded into one another. Its sound and phones."""
    symbols, step, fade = ("ɑ", "i", "u", "eɪ", "oʊ"), 2880, 320
    spoken = {row["vowel"]: (row, samples) for row, samples in words_of(data, talker)}
    joined, ramp = np.zeros(len(symbols) * step + fade, np.float32), np.arange(step + fade)
    for number, (row, samples) in enumerate(map(spoken.get, symbols)):
        at = round((float(row["start_s"]) + float(row["end_s"])) / 2 * SAMPLE_RATE) - len(ramp) // 2
        joined[number * step + ramp] += samples[at + ramp] * np.clip(np.minimum(ramp, ramp[::-1]) / fade, 0, 1)
    durations_ms = (190, 180, 180, 180, 190)
    return joined, [TimedPhone(parse_phone(symbol[0]), ms) for symbol, ms in zip(symbols, durations_ms, strict=True)]


def run_paper(data, items):
    samples, phones = sequence(data, items["talkers"][0])
    began_s, original, curve = time.process_time(), listen(samples), []
    labels, ends_s = [one.phone.symbol for one in phones], np.cumsum([one.duration_ms for one in phones]) / 1000
    for tries, tried in enumerate(random_search.search(original, labels, ends_s)):
        if (cpu_s := time.process_time() - began_s) > PAPER_S:
            break
        if not curve or tried.error < curve[-1][1]:
            curve.append((round(cpu_s, 2), round(tried.error, 1)))
        run = {"tries": tries + 1, "cpu_s": round(cpu_s, 1), "curve": curve}
    PAPER_RUN.write_text(json.dumps(run) + "\n")


def race(data, items):
    run, (samples, phones) = json.loads(PAPER_RUN.read_text()), sequence(data, items["talkers"][0])
    goal, times_s = run["curve"][-1][1], np.arange(0.03, 0.9, 0.01)
    print(f"Race: the paper's method reaches {goal:.0f} in {run['cpu_s']:.0f} s and {run['tries']} syntheses")
    print("  CPU seconds to reach that, how many times less, the last error, and r with the original's F1 to F3 tracks")
    runs = {
        "same segments": (phones, {}),
        "no segments": (None, {}),
        "same segments, no embodiment": (phones, {"embodiment": False}),
        "same segments, closeness 20": (phones, {"closeness": 20}),
    }
    for name, (own, options) in runs.items():
        began_s, original = time.process_time(), listen(samples)
        search = descent.search(original, find_start(original, own), **options)
        tries = [(time.process_time() - began_s, tried) for tried in search]
        cpu_s = next((cpu_s for cpu_s, tried in tries if tried.error <= goal), np.nan)
        best = min((tried for _, tried in tries), key=lambda tried: tried.error)
        tracks = (praat_formants(sound, times_s, "men").T for sound in (best.samples, samples))
        show(name, [cpu_s, run["cpu_s"] / cpu_s, best.error, *map(pearson, *tracks)])


def xray_words(grid):
    """Each word with 0.15 s around it: its sound, its phones, which frames lie in it, and the pellets there."""
    sound, phones = read_audio(grid.with_suffix(".flac"), SAMPLE_RATE)[0], read_phones(grid)
    ends_s, track = np.cumsum([one.duration_ms for one in phones]) / 1000, np.load(grid.with_suffix(".npz"))
    for start_s, end_s, label in textgrid.openTextgrid(str(grid), False).getTier("word").entries:
        if label != "sp" and end_s < len(sound) / SAMPLE_RATE:
            from_s = max(0, start_s - 0.15)
            samples = sound[round(from_s * SAMPLE_RATE) : round((end_s + 0.15) * SAMPLE_RATE)]
            own = [one for one, at in zip(phones, ends_s, strict=True) if start_s + 0.002 < at < end_s + 0.002]
            rows = np.arange(np.ceil((start_s - from_s) / FRAME_S), (end_s - from_s) / FRAME_S).astype(int)
            pellets = [track[name[:2]][:, "xy".index(name[2])] for name in SENSORS]
            measured = np.transpose([np.interp(from_s + rows * FRAME_S, track["time_s"], one) for one in pellets])
            yield samples, [TimedPhone(PAUSE, 1000 * (start_s - from_s)), *own], rows, measured


def sensors(frames):
    shape = {name: torch.tensor(frames.contour(name)) for name in frames.articulators}
    measures = from_contours(shape, shape["upper-incisor"])
    return np.transpose([measures[name].numpy() for name in SENSORS])


def score_sensors(speakers, by_word):
    """r and RMSE (2, sensors), averaged over speakers, each a list of (found, measured) words."""
    scores = []
    for own in speakers:
        runs = [np.array(word) for word in own] if by_word else [np.concatenate(own, 1)]
        runs = [np.where(np.isnan(run[1]), np.nan, run) for run in runs]
        centred = [np.ma.masked_invalid(run) - np.ma.masked_invalid(run).mean(1, keepdims=True) for run in runs]
        found, measured = np.ma.concatenate(centred, 1).filled(np.nan)
        scores.append([list(map(pearson, found.T, measured.T)), np.sqrt(np.nanmean((found - measured) ** 2, 0))])
    return np.mean(scores, 0)


XRAY_METHODS = {
    "audio model alone": lambda samples, phones: heard(samples),
    "fit": lambda samples, phones: fitted(samples)[1],
    "fit, no embodiment": lambda samples, phones: fitted(samples, embodiment=False)[1],
    "fit with segments": lambda samples, phones: fitted(samples, phones)[1],
}


def xray(data, items):
    grids = [[data / "xray" / f"{name}_{task}.TextGrid" for task in items["tasks"]] for name in ("JW60", "JW61")]
    speakers = [[word for grid in own for word in xray_words(grid)] for own in grids]
    print(f"X-ray, {sum(map(len, speakers))} words: the mean, then " + " ".join(SENSORS))
    for name, method in XRAY_METHODS.items():
        found = [[(sensors(method(x, phones))[rows], true) for x, phones, rows, true in own] for own in speakers]
        for offset in ("word", "speaker"):
            for measure, row in zip(("r", "RMSE"), score_sensors(found, offset == "word"), strict=True):
                show(f"{name}: {measure}, {offset}'s offset", [row.mean(), *row])


def known_items(items):
    """The phoneme model's targets, pushed off at random; and the stock vowels, which no model here has learned."""
    random = np.random.default_rng(len(items["said"]))
    for said in items["said"]:
        frames = animate([(symbol, 198) for symbol in said.split()], "en")
        consonant = np.array([parse_phone(symbol).segments[0].manner != "vowel" for symbol in said.split()])
        rows = 11 * np.arange(len(consonant)) + np.where(consonant, 3, 5)  # a stop's middle is already its release
        values, voiced = frames.states[rows, : len(NAMES)], frames.track("voicing")[rows] > 0.5
        values[:, :SHAPE] += 0.15 * SCALE[:SHAPE].numpy() * random.standard_normal((len(values), SHAPE))
        yield f"/{said}/", values, voiced
    stock = np.pad([vtl.stock(name) for name in "aiueo"], ((0, 0), (0, len(NAMES) - SHAPE)))
    yield "stock /a i u e o/", stock, np.ones(5, bool)


def tongue_mm(frames, truth, rows):
    """The mean distance from each point of the tongue to the true tongue's outline, and to the same point of it."""
    found, true = frames.contour("tongue")[rows], truth.contour("tongue")[rows]
    apart_mm = [nearest_on(line, points)[1] for line, points in zip(true, found, strict=True)]
    return np.mean(apart_mm), np.linalg.norm(found - true, axis=-1).mean()


def known(data, items):
    print("Known targets: mm to the outline, then point to point, for the audio model, fit, and fit without embodiment")
    model, scores = load_model("phonemes"), []
    for name, values, voiced in known_items(items):
        ends_s = 0.15 + 0.18 * np.arange(1, len(values) + 1)
        values, together = torch.tensor(values).float().clamp(LOW, HIGH), torch.zeros(len(values) - 1, len(GROUPS))
        targets = Targets([""] * len(values), ends_s, values, time_constants_s(0.012), together)
        count = round((ends_s[-1] + 0.15) / FRAME_S)
        rows, path = np.arange(8, count - 8), targets.path(count).numpy()
        pitch_hz, voiced = np.linspace(125, 100, count), voiced[targets.segment_of(count)]
        samples = synthesize(path, pitch_hz, voiced, np.isin(np.arange(count), rows))
        truth = model.pose(np.c_[path, np.ones((count, 3))])
        found = heard(samples), fitted(samples)[1], fitted(samples, embodiment=False)[1]
        scores.append(np.transpose([tongue_mm(frames, truth, rows) for frames in found]).ravel())
        show(name, scores[-1])
    show("mean", np.mean(scores, 0))


if __name__ == "__main__":
    tests = {"paper": run_paper, "known": known, "race": race, "words": words, "xray": xray}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tests", nargs="*", default=["known", "race"])
    parser.add_argument("--tuning", action="store_true", help="use the items that settings were chosen on")
    arguments = parser.parse_args()
    if unknown := set(arguments.tests) - set(tests):
        parser.error(f"no such test: {', '.join(unknown)}")
    if arguments.tuning and {"paper", "race"} & set(arguments.tests):
        parser.error("the race has one item")
    torch.set_num_threads(1)
    for test in filter(arguments.tests.__contains__, tests):
        tests[test](arguments.data, TUNING if arguments.tuning else TEST)
