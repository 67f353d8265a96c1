"""Where on the vowel chart a shape of the mouth lies."""

from functools import cache

import numpy as np

from vtlive.engine import Frames, Model, replay_phones
from vtlive.phones import INVENTORIES, TimedPhone, parse_phone
from vtlive.studio.mouth_shape import POSTURE, shape_of

_STIFFNESS_MM2 = 60.0  # keeps the map to the large movements, so that the dot does not shake
_SPEECH_DB = -60.0


def held_pose(model: Model, symbol: str, language: str | None) -> Frames:
    """The one frame of a sound said alone."""
    return Frames.join(list(replay_phones(model, [TimedPhone(parse_phone(symbol, "ipa", language), 400)])))[9:10]


class VowelSpace:
    """The plane through a language's vowels, as the model says them, that best matches the IPA's chart."""

    def __init__(self, model: Model, language: str) -> None:
        phones = [parse_phone(symbol, "ipa", language) for symbol in INVENTORIES[language]]
        plain = [(phone.symbol, *phone.segments) for phone in phones if len(phone.segments) == 1]
        vowels = {symbol: each for symbol, each in plain if each.manner == "vowel" and not (each.weak or each.rhotic)}
        shapes = np.concatenate([shape_of(held_pose(model, symbol, language)) for symbol in vowels])[:, POSTURE]
        wanted = np.array([(each.backness, each.height) for each in vowels.values()])
        centred = shapes - shapes.mean(0)
        stiff = centred.T @ centred + _STIFFNESS_MM2 * np.eye(centred.shape[1])
        weights = np.linalg.solve(stiff, centred.T @ (wanted - wanted.mean(0)))
        self._weights = weights * 0.9 / np.ptp(shapes @ weights, axis=0)
        self._origin = (shapes @ self._weights).min(0) - 0.05
        self.places = dict(zip(vowels, shapes @ self._weights - self._origin, strict=True))

    def place(self, frames: Frames) -> np.ndarray:
        """Backness and height (2,) of the last frame, from about 0 to 1."""
        return shape_of(frames[-1:])[0, POSTURE] @ self._weights - self._origin

    def locate(self, frames: Frames) -> np.ndarray | None:
        """The same, if that frame is voiced speech."""
        sounding = frames.track("pitch_hz")[-1] > 0 and frames.track("level_db")[-1] > _SPEECH_DB
        return self.place(frames) if sounding else None


@cache
def vowel_space(model: Model, language: str | None) -> VowelSpace:
    return VowelSpace(model, language if language in INVENTORIES else "en")
