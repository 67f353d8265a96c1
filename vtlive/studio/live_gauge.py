"""The gauge while the client is still speaking."""

from collections import deque

import numpy as np

from vtlive.audio.formants import formants_hz
from vtlive.engine import Frames
from vtlive.studio.acoustics import is_wide_band, spectra_of
from vtlive.studio.cutting import Take
from vtlive.studio.gauge import LEAST_CONFIDENCE, Gauge, VowelGauge

_RISE, _FALL = 0.35, 0.06  # shares of the way, each frame: it falls slowly, so that a brief sound can be seen
_REMEMBERED = 40  # snatches of sound, by which the microphone's bandwidth is told


class LiveGauge:
    def __init__(self, gauge: Gauge) -> None:
        self.score: float | None = None
        self.f3_hz: float | None = None
        self._gauge, self._pitch_hz, self._wide = gauge, 0.0, False
        self._formants: np.ndarray | None = None
        self._spectra: deque[np.ndarray] = deque(maxlen=_REMEMBERED)

    def listen(self, sound: Take) -> None:
        """Call about ten times a second with the latest tenth of a second or more."""
        gauge, self._formants = self._gauge, None
        tracks = self._pitch_hz > 0 and (gauge.shows_f3 or isinstance(gauge, VowelGauge))
        if not (tracks or gauge.needs_high_band) or not len(spectra := spectra_of(sound)[1:-1][-5:]):
            return
        if gauge.needs_high_band:
            self._spectra.append(spectra)
            self._wide = is_wide_band(np.concatenate(self._spectra))
        elif np.isfinite(found := formants_hz(spectra, self._pitch_hz)).all():
            self._formants = np.r_[found, self._pitch_hz]
            self.f3_hz = float(found[2]) if gauge.shows_f3 else None

    def follow(self, frames: Frames, speaking: bool) -> None:
        """Call with each run of live frames, as the audio model made them."""
        gauge = self._gauge
        self._pitch_hz = float(frames.track("pitch_hz")[-1]) if speaking else 0.0
        if not speaking:
            self.score = self.f3_hz = None
        elif gauge.live and (self._wide or not gauge.needs_high_band):
            sure = frames.track("confidence")[-1] >= LEAST_CONFIDENCE
            if sure and (now := gauge.closeness(frames, self._formants)) is not None:
                before = self.score or 0.0
                self.score = before + (now - before) * (1 - (1 - (_RISE if now > before else _FALL)) ** len(frames))
