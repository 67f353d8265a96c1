"""The picture as a few numbers a frame, all in millimetres or scaled to count like them."""

import numpy as np

from vtlive.engine import Frames
from vtlive.tract import LANDMARKS

_TONGUE_POINTS, _TOOTH = slice(4, LANDMARKS["tongue"]["tip"] + 1, 4), LANDMARKS["lower-incisor"]["tip"]
_NEAR_MM = 5.0  # a gap matters more the narrower it is, and hardly at all beyond this
TONGUE = slice(0, 20)  # x and y in turn, from root to tip
POSTURE = slice(0, 23)  # those, the lips' aperture and protrusion, and the jaw's height


def shape_of(frames: Frames) -> np.ndarray:
    """(T, 29): POSTURE, how near four constrictions are, laterality and voicing. What a model cannot give is 0."""
    tongue = frames.contour("tongue")[:, _TONGUE_POINTS].reshape(len(frames), -1)
    jaw = frames.contour("lower-incisor")[:, _TOOTH, 1] if "lower-incisor" in frames.articulators else 0 * tongue[:, 0]
    near = [_NEAR_MM * np.tanh(frames.track(name) / _NEAR_MM) for name in ("LA", "TTCD", "TBCD", "VEL")]
    flags = [_NEAR_MM * frames.track(name) for name in ("lateral", "voicing")]
    return np.nan_to_num(np.column_stack([tongue, frames.track("LA"), frames.track("LP"), jaw, *near, *flags]))
