"""One target for one client: its demonstration, its gauge, and how their speech is drawn."""

from dataclasses import replace

import numpy as np

from vtlive import FRAME_S
from vtlive.engine import Frames, Model, load_model
from vtlive.engine.retime import interpolate
from vtlive.studio import contrasts
from vtlive.studio.alignment import distances, smooth_rows, warp
from vtlive.studio.calibration import Calibration, ShapeCorrection
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import Verdict, gauge_for, has_gauge
from vtlive.studio.hearing import HeardTake, alignment_features
from vtlive.studio.mouth_shape import TONGUE, shape_of
from vtlive.studio.practice_target import Models, Target, demonstrate, is_r
from vtlive.studio.store import ClientProfile, PracticeAttempt
from vtlive.studio.vowel_space import held_pose, vowel_space

_SAME_HEAD_MM = 1.0
_R_NEAR_MM, _R_FAR_MM = 2.5, 5.5  # from the bunched r's tongue: wholly an r, and no r at all
_SPEECH_UNDER_PEAK_DB = 30.0


def _has_shipped_head(model: Model) -> bool:
    shipped = load_model("phonemes").rest
    same_parts = model.articulators == shipped.articulators
    return same_parts and float(np.abs(model.rest.contours - shipped.contours).mean()) < _SAME_HEAD_MM


def _why_no_gauge(target: Target, usual_head: bool) -> str:
    if not usual_head:
        return "No gauge with this model's anatomy. Rate by ear, or use the shipped model."
    others = (replace(target, focus=at) for at in range(len(target.phones)))
    other = next(filter(has_gauge, others), None)
    instead = f"/{other.sound}/" if other else "another word"
    return f"No gauge for /{target.sound}/. Rate by ear, or pick {instead} in step 2."


class Lesson:
    """It does not change, so any thread may use it."""

    def __init__(self, target: Target, models: Models, client: ClientProfile | None = None) -> None:
        self.target, self._models = target, models
        usual, rhotic = all(map(_has_shipped_head, models)), is_r(target.segment)
        self.retroflex = rhotic and usual and bool(client and client.retroflex)
        self.assumption = f"{'Retroflex' if self.retroflex else 'Bunched'} r, assumed" if rhotic else ""
        self.demonstration = demonstrate(target, models.phonemes, self.retroflex)
        self.space = vowel_space(models.phonemes, target.language)
        place = self.space.places.get(target.phones[target.focus].symbol, self.space.place(self.demonstration.pose))
        # A bunched tongue lands high and back, where no chart has ɝ; in the middle, a right r would miss it.
        self.vowel_place = place if target.segment.manner == "vowel" and not rhotic else None
        self.chart_note = (
            f"/{target.sound}/ is not marked: this chart cannot show r. Use the mouth view." if rhotic else ""
        )
        calibration = Calibration.read(client.calibration) if client and usual else None
        self._calibrated, self._correction = calibration is not None, None
        if calibration and (calibration := calibration.without(target.sound)).model == models.audio.fingerprint:
            self._correction = ShapeCorrection(calibration.samples, models)
        self.gauge = gauge_for(target, models.phonemes, calibration.voice() if calibration else None) if usual else None
        self.why_no_gauge = "" if self.gauge else _why_no_gauge(target, usual)
        if self.retroflex:
            self._bunched, curled = (held_pose(models.phonemes, symbol, "en") for symbol in "ɹɻ")
            self._curl = curled.contours - self._bunched.contours

    @property
    def gauge_caption(self) -> str:
        """What the gauge will do, in a few words."""
        if self.gauge is None:
            return "No gauge for this"
        return "Closeness" if self.gauge.live else "Judged afterwards"

    @property
    def caveat(self) -> str:
        if self.gauge is None:
            return ""
        if self.gauge.sound in contrasts.ROUGH:
            return "A rough gauge: accents differ on this vowel."
        validated = self.gauge.sound in contrasts.VALIDATED and self.target.language == "en"
        return "" if validated else "The gauge is untested for this sound."

    def is_target_of(self, attempt: PracticeAttempt) -> bool:
        return Target(attempt.word, attempt.ipa, attempt.focus, attempt.language) == self.target

    def as_shown(self, frames: Frames) -> Frames:
        """The audio model's frames as they are shown: fitted to the voice, and with the r that is assumed."""
        shown = self._correction.apply(frames) if self._correction else frames
        if self.retroflex:
            apart = (shape_of(frames) - shape_of(self._bunched))[:, TONGUE]
            share = np.interp(np.sqrt(2 * (apart**2).mean(1)), (_R_NEAR_MM, _R_FAR_MM), (1, 0)).astype(np.float32)
            shown = replace(shown, contours=shown.contours + share[:, None, None, None] * self._curl)
        return shown

    def hear(self, take: Take, client: int, time_s: float, hidden: bool) -> tuple[PracticeAttempt, Frames] | None:
        """None for a sound that was no speech: a word with a vowel has voice in it."""
        target, heard = self.target, HeardTake(take, self._models.audio)
        if heard.voiced.sum() < 2 and any(phone.segments[0].manner == "vowel" for phone in target.phones):
            return None
        verdict = self.gauge.judge(heard) if self.gauge else Verdict(None, doubt=self.why_no_gauge)
        spoken = np.flatnonzero(heard.level_db > heard.level_db.max() - _SPEECH_UNDER_PEAK_DB)
        duration_s = (np.ptp(spoken) + 1) * FRAME_S
        what = target.word, target.ipa, target.focus, target.language, target.sound
        how = float(duration_s), hidden, self._calibrated, self._models.audio.fingerprint
        return PracticeAttempt(None, client, time_s, *what, *verdict, *how), heard.frames

    def in_step(self, frames: Frames) -> tuple[Frames, int]:
        """The model, frame for frame with an attempt, and the row at which both are in the practised sound."""
        model = self.demonstration.frames
        path = warp(distances(alignment_features(frames), alignment_features(model)))
        away = np.abs(path - self.demonstration.row)
        nearest = np.flatnonzero(away <= away.min() + 1)
        return interpolate(model, smooth_rows(path)), int(nearest[len(nearest) // 2])
