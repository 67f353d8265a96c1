"""Is the studio's gauge valid, does calibration help, and how soon is sound on the screen?

python benchmarks/gauge.py --data DIR [--only vowels|consonants|continua|delay] [--model DIR]
"""

import argparse
import csv
import sys
import tempfile
import time
from collections import defaultdict, deque
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vtlive import FRAME_S
from vtlive.audio.file import read_audio
from vtlive.audio.resample import resample
from vtlive.errors import VtliveError
from vtlive.files import read_phones
from vtlive.studio.calibration import ShapeCorrection, calibrate, sample_of
from vtlive.studio.contrasts import ACCENTED
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import PASS, UNLIKE, gauge_for
from vtlive.studio.hearing import HeardTake
from vtlive.studio.practice_target import Models, Target

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/studio")]

VOWEL_PAIRS = "i/ɪ ɪ/ɛ eɪ/ɛ u/ʊ ʊ/ʌ oʊ/ʌ ɝ/ʊ ɝ/ʌ ɛ/ʌ ɛ/æ ɑ/ʌ"
CORNERS = ("i", "ɑ", "u")
GROUPS = ("men", "women", "children")


class Trial(NamedTuple):
    right: bool  # the target was said, and not its substitute
    score: float  # NaN where withheld
    hinted: bool
    tuning: bool  # in the part of the data on which the threshold was chosen


def trial(judge, heard, right, tuning):
    verdict = judge.judge(heard)
    return Trial(right, np.nan if verdict.score is None else verdict.score, bool(verdict.hint), tuning)


def both_ways(pairs):
    return [way for pair in pairs.split() for way in (pair.split("/"), pair.split("/")[::-1])]


def auc(trials):
    right, score = np.array([each[:2] for each in trials if each.score >= 0]).T
    ahead = score[right == 1, None] - score[right == 0]
    return (ahead > 0).mean() + (ahead == 0).mean() / 2


def passing(trials, right):
    scores = np.array([each.score for each in trials if each.right == right])
    return f"{(scores >= PASS).sum()}/{len(scores)} ({(scores >= PASS).mean():.0%})"


def table(rows, calibrated=None):
    print(
        "| Target | Substitute | AUC | Targets passing | Substitutes passing | Withheld |",
        "AUC, calibrated |" * bool(calibrated),
    )
    for (target, substitute), trials in rows.items():
        cells = [target, substitute, f"{auc(trials):.3f}", passing(trials, True), passing(trials, False)]
        cells += [sum(np.isnan(each.score) for each in trials)]
        print(
            "|",
            " | ".join(map(str, cells + ([f"{auc(calibrated[target, substitute]):.3f}"] if calibrated else []))),
            "|",
        )


def pool(name, rows):
    trials = [each for row in rows for each in row]
    tuning, rest = ([each for each in trials if each.tuning == part] for part in (True, False))
    print(f"{name}: substitutes passing {passing(tuning, False)} where the threshold was chosen,", end=" ")
    print(f"{passing(rest, False)} in the rest, where {passing(rest, True)} of targets pass;", end=" ")
    print(f"5 % would pass at {np.nanpercentile([each.score for each in tuning if not each.right], 95):.0f};", end=" ")
    hinted = (np.mean([each.hinted for each in trials if each.right == right]) for right in (False, True))
    print("hints for {:.0%} of substitutes and {:.0%} of targets".format(*hinted))


def h_d(vowel):
    return Target("", f"h {vowel} d", 1)


def vowels(data, models):
    with (data / "vowels" / "vowels.csv").open(encoding="utf-8") as file:
        rows = {(row["speaker"], row["vowel"]): row for row in csv.DictReader(file)}
    heard = {
        key: HeardTake(Take(*read_audio(data / "vowels" / f"{row['word']}.flac")), models.audio)
        for key, row in rows.items()
    }
    speakers = list(dict.fromkeys(speaker for speaker, _ in rows))

    @cache
    def calibration_of(speaker, said=CORNERS):
        try:
            return calibrate(
                [sample_of(heard[speaker, one], h_d(meant), models) for one, meant in zip(said, CORNERS, strict=True)],
                models,
            )
        except VtliveError:
            return None

    @cache
    def judge(target, speaker=None, said=CORNERS):
        calibration = speaker and calibration_of(speaker, said)
        return gauge_for(h_d(target), models.phonemes, calibration.without(target).voice() if calibration else None)

    plain, fitted = defaultdict(list), defaultdict(list)
    for pair in map(tuple, both_ways(VOWEL_PAIRS)):
        for number, speaker in enumerate(speakers):
            for vowel in pair:
                facts = heard[speaker, vowel], vowel == pair[0], number % 2 == 0
                plain[pair].append(trial(judge(pair[0]), *facts))
                fitted[pair].append(trial(judge(pair[0], speaker), *facts))
    table(plain, fitted)
    for name, results in (("uncalibrated", plain), ("calibrated", fitted)):
        pool(f"vowels, {name}", results.values())
        pool(
            f"without pairs of {' '.join(sorted(ACCENTED))}, {name}",
            [row for pair, row in results.items() if not set(pair) <= ACCENTED],
        )

    calibrations = {speaker: calibration_of(speaker) for speaker in speakers}
    print(
        f"\ncalibration refused for {sum(each is None for each in calibrations.values())} of {len(speakers)} speakers"
    )
    naming(rows, heard, calibrations, judge, models)
    for target, error, said in (("i", "ɪ", ("ɪ", "ɑ", "u")), ("u", "ʊ", ("i", "ɑ", "ʊ"))):
        trials = [trial(judge(target, speaker, said), heard[speaker, error], False, False) for speaker in speakers]
        print(f"calibrated with {error} for {target}: {passing(trials, False)} of those {error} then pass as {target}")


def naming(rows, heard, calibrations, judge, models):
    """Errors in naming which of twelve vowels was said, on the nine words that calibration did not hear."""
    speaker, vowel = map(np.array, zip(*rows, strict=True))
    group, names = np.array([row["group"] for row in rows.values()]), np.unique(vowel)
    corrections = {one: each and ShapeCorrection(each.samples, models) for one, each in calibrations.items()}
    wrong = {}
    for calibrated in (False, True):
        looks = []
        for (one, _), row in rows.items():
            start_s, end_s = float(row["start_s"]), float(row["end_s"])
            at = [round((start_s + share * (end_s - start_s)) / FRAME_S) for share in (0.3, 0.7)]
            frames = heard[one, row["vowel"]].frames[at[0] : at[1] + 1]
            frames = corrections[one].apply(frames) if calibrated and corrections[one] else frames
            looks.append(frames.contours[[0, -1], :3].ravel())
        looks, errors = np.array(looks), np.zeros(len(rows), bool)
        for one in calibrations:  # by the nearest mean picture of tongue and lips among the other men
            means = np.array([looks[(group == "men") & (speaker != one) & (vowel == name)].mean(0) for name in names])
            own = speaker == one
            errors[own] = names[np.linalg.norm(looks[own, None] - means, axis=2).argmin(1)] != vowel[own]
        wrong["picture", calibrated] = errors
        named = [judge("ɛ", key[0] if calibrated else None).name(heard[key], names) for key in rows]
        wrong["gauge", calibrated] = np.array(named) != vowel
    for what in ("picture", "gauge"):
        cells = []
        for members in (*(group == name for name in GROUPS), True):
            before, after = (wrong[what, each][members & ~np.isin(vowel, CORNERS)] for each in (False, True))
            cells.append(f"{before.sum()} to {after.sum()} of {len(after)} ({after.sum() / before.sum() - 1:+.0%})")
        print(f"| errors of the {what}: men, women, children, all |", " | ".join(cells), "|")


def xray_words(data):
    """Each stretch between pauses, cut as the studio would cut it, with its phones and its speaker."""
    for grid in sorted((data / "xray").glob("*.TextGrid")):
        samples, rate = read_audio(grid.with_suffix(".flac"))
        runs = [list(run) for _, run in groupby(read_phones(grid), lambda timed: bool(timed.phone.symbol))]
        lengths_s = [sum(timed.duration_ms for timed in run) / 1000 for run in runs]
        edges_s, margins_s = np.r_[0, np.cumsum(lengths_s)], np.minimum(0.25, 0.8 * np.r_[0, lengths_s, 0])
        for at, run in enumerate(runs):
            if run[0].phone.symbol and len(run) <= 12:
                first, last = (
                    round((edges_s[at] - margins_s[at]) * rate),
                    round((edges_s[at + 1] + margins_s[at + 2]) * rate),
                )
                yield [timed.phone for timed in run], Take(samples[first:last], rate), grid.name.split("_")[0]


def consonants(data, models):
    words = [(phones, HeardTake(take, models.audio), speaker) for phones, take, speaker in xray_words(data)]
    judge = cache(lambda symbols, at: gauge_for(Target("", " ".join(symbols), at), models.phonemes))

    def tokens(pair, place):
        for phones, heard, speaker in words:
            vowel = [phone.segments[0].manner == "vowel" for phone in phones]
            for at, phone in enumerate(phones):
                last, after_vowel = at == len(phones) - 1, at > 0 and vowel[at - 1]
                starts = not last and vowel[at + 1] and (at == 0 or after_vowel or "w" in pair)
                if (
                    phone.symbol in pair
                    and {
                        "start": starts,
                        "end": last and after_vowel,
                        "only": sum(vowel) == 1 and "ɹ" not in [each.symbol for each in phones[at:]],
                    }[place]
                ):
                    symbols = tuple(pair[0] if where == at else each.symbol for where, each in enumerate(phones))
                    yield judge(symbols, at), heard, phone.symbol == pair[0], speaker == words[0][2]

    results = {}
    for pairs, place, name in (
        ("ɹ/w k/t s/ʃ l/w", "start", "before a vowel"),
        ("k/t s/ʃ", "end", "at a word's end"),
        ("ɝ/ʌ i/ɪ u/ʊ ɛ/æ", "only", "vowels of one-syllable words"),
    ):
        results[place] = {tuple(pair): [trial(*token) for token in tokens(pair, place)] for pair in both_ways(pairs)}
        print(f"\nX-ray speakers, {name}")
        table(results[place])
    pool("consonants", [*results["start"].values(), *results["end"].values()])

    @cache
    def smaller(heard):
        """Played faster, so that a man's voice or a woman's has the formants of a child of about six."""
        size = 1.4 if heard.pitch_hz < 160 else 1.2
        return HeardTake(Take(heard.take.samples, 100 * round(size * heard.take.sample_rate / 100)), models.audio)

    print("\nX-ray speakers, scaled to a child's size")
    scaled = {tuple(pair): list(tokens(pair, "start")) for pair in both_ways("ɹ/w k/t s/ʃ")}
    table({pair: [trial(one, smaller(heard), *rest) for one, heard, *rest in row] for pair, row in scaled.items()})

    random = np.random.default_rng(0)
    for name, cut_hz, hiss in (("8 kHz", 8000, 0), ("8 kHz with hiss", 8000, 0.003), ("11 kHz", 11025, 0)):
        withheld = []
        for one, heard, _, _ in list(tokens(("s", "ʃ"), "start"))[::2]:
            narrow = resample(resample(*heard.take, cut_hz), cut_hz, 48000)
            narrow = narrow + hiss * np.abs(narrow).max() * random.standard_normal(len(narrow), np.float32)
            withheld.append(one.judge(HeardTake(Take(narrow, 48000), models.audio)).score is None)
        print(f"s and ʃ through a channel sampled at {name}: {sum(withheld)} of {len(withheld)} withheld")

    firsts = [token for pair in ("ɹw", "kt", "sʃ") for token in tokens(pair, "start") if token[2]]
    others = [(one, words[random.integers(len(words))][1]) for one, *_ in firsts]
    unlike = [one.judge(heard) for one, heard in others]
    passed = sum((verdict.score or 0) >= PASS for verdict in unlike)
    refused = sum(verdict.doubt == UNLIKE for verdict in unlike)
    print(f"a word at random in place of the target: {refused} of {len(unlike)} withheld, {passed} pass")


def continua(_data, models):
    from child_continua import CONTINUA, VOICES, token

    shares = (0, 0.25, 0.5, 0.75, 1)
    print(
        "| Target | Substitute |",
        " | ".join(f"{share:.0%}" for share in shares),
        f"| (of {len(VOICES)} voices, passing)",
    )
    wrong = []
    for pair in CONTINUA:
        heard = [[HeardTake(token(pair, share, *voice), models.audio) for voice in VOICES] for share in shares]
        for (target, substitute), steps in ((pair, heard), (pair[::-1], heard[::-1])):
            judge = gauge_for(Target("", CONTINUA[pair].format(target)), models.phonemes)
            passes = [[(judge.judge(each).score or 0) >= PASS for each in step] for step in steps]
            wrong += passes[0] + passes[1]
            print(f"| {target} | {substitute} |", " | ".join(str(sum(step)) for step in passes), "|")
    print(f"substitutes (0 and 25 % of the way) passing: {sum(wrong)}/{len(wrong)} ({np.mean(wrong):.1%})")


def delay(_data, _models):
    """From the callback that delivered a frame's own instant to the end of that frame's painting."""
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
    from virtual_microphone import VirtualMicrophone
    from virtual_screen import start_screen

    from vtlive.phones.speak import speak
    from vtlive.studio.qt.main_window import PRACTICE, Studio
    from vtlive.studio.qt.session import Session
    from vtlive.studio.store import Store
    from vtlive.studio.word_lists import ListedWord

    def wait(seconds):
        QTimer.singleShot(round(1000 * seconds), (loop := QEventLoop()).quit)
        loop.exec()

    def painted(index):
        now_s, instant_s = time.perf_counter(), index * FRAME_S
        for block, start_s in reversed(blocks):
            share = (instant_s - start_s) * block.sample_rate / len(block.samples)
            if 0 <= share < 1:
                delays_s.append(now_s - block.callbacks_s[int(share * len(block.callbacks_s))])
                break

    class Noting(deque):
        def append(self, item):
            blocks.append(item)
            super().append(item)

    class Watch(QObject):
        def eventFilter(self, _widget, event):
            frames = window.feedback.picture.frames
            if event.type() == QEvent.Type.Paint and session.capture.hearing_attempt and not window.feedback.holding:
                QTimer.singleShot(0, lambda: painted(frames.first + len(frames) - 1))
            return False

    start_screen()
    speech, blocks, delays_s, ticks_s = speak("red", rate=0.6), [], [], []
    sound = np.tile(np.r_[speech.samples, np.zeros(speech.sample_rate // 2)], 10)
    with VirtualMicrophone() as microphone, tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        window = Studio(session := Session(store))
        session.capture.recent = Noting(maxlen=session.capture.recent.maxlen)
        window.show()
        session.choose_client(store.add_client("benchmark"))
        session.choose_list([ListedWord("red")], "en")
        window.go(PRACTICE)
        while not (session.lesson and session.capture.recent):
            wait(0.2)
        mouth = window.practice_page.stage.mouth
        (mouth.canvas.native if mouth.canvas else mouth).installEventFilter(watch := Watch())
        (timer := QTimer(watch, interval=5)).timeout.connect(lambda: ticks_s.append(time.perf_counter()))
        timer.start()
        microphone.play(sound, speech.sample_rate)
        wait(len(sound) / speech.sample_rate + 0.5)
        window.close()
    median, high = 1000 * np.percentile(delays_s, (50, 95), method="higher")
    print(f"callback to screen: median {median:.0f} ms, 95th percentile {high:.0f} ms, over {len(delays_s)} paintings")
    print(f"longest stall of the window, over {len(session.attempts)} attempts: {1000 * np.diff(ticks_s).max():.0f} ms")


def main():
    parts = {part.__name__: part for part in (vowels, consonants, continua, delay)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--data", type=Path, help="the folder with vowels/ and xray/; without it those parts are skipped"
    )
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        if arguments.data or name not in ("vowels", "consonants"):
            print(f"\n## {name}", flush=True)
            parts[name](arguments.data, Models.load(arguments.model))


if __name__ == "__main__":
    main()
