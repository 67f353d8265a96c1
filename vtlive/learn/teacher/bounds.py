"""The bounds that phonetics sets on a segment, however the measurements would move it."""

from typing import NamedTuple

import numpy as np

from vtlive.learn.networks.geometry import PAIRS, STATE_HIGH, STATE_LOW, column
from vtlive.learn.teacher.prior import ANY, prior
from vtlive.phones.segment import Segment
from vtlive.tract import TRACT_VARIABLES

_PAIR = {pair.gate: number for number, pair in enumerate(PAIRS) if pair.gate}
_ROUNDED_LP, _SPREAD_LP = 0.64, -0.14  # the lips reach 7 mm further at the one than at the other
_OPEN_VELUM_MM = 3.2


class Bounds(NamedTuple):
    """Each is an array of (least, most)."""

    gaps_mm: np.ndarray  # (pairs, 2), at the segment's middle, before contact is finished
    variables_mm: np.ndarray  # (tract variables, 2), at its middle
    target: np.ndarray  # (S, 2)


def bounds_of(segment: Segment) -> Bounds:
    own = prior(segment)
    gaps, variables = np.tile(ANY, (len(PAIRS), 1)), np.tile(ANY, (len(TRACT_VARIABLES), 1))
    target = np.c_[STATE_LOW, STATE_HIGH].astype(float)
    if segment.manner != "release":  # nothing narrows but what should
        least_mm = 2.2 if segment.manner in ("vowel", "approximant") else 1.2
        gaps[[_PAIR["tip"], _PAIR["body"], _PAIR["lips"]], 0] = least_mm
    if own.gate:
        gaps[_PAIR[own.gate]] = own.gap_mm
    elif segment.manner == "vowel" and segment.height == 1 and not (segment.weak or segment.glide or segment.english):
        gaps[_PAIR["body"], 1] = 4.5
    if own.gate == "teeth":
        gaps[_PAIR["lips"], 0] = 3.0
    if own.gate in ("tip", "body"):
        variables[TRACT_VARIABLES.index("TTCL" if own.gate == "tip" else "TBCL")] = own.location_mm
    if segment.manner == "nasal" or segment.nasalised:
        variables[TRACT_VARIABLES.index("VEL"), 0] = _OPEN_VELUM_MM
    elif segment.manner != "pause":
        target[column("VO"), 1] = 0.16

    aperture = target[column("LD")]
    aperture[0] = -0.8 if own.gate == "lips" else 0.7 if segment.place == "dental" and not segment.rounding else 0.1
    if segment.rounding == 1:
        target[column("LP"), 0], aperture[1] = _ROUNDED_LP, own.target[column("LD")] + 0.2
    elif segment.manner == "vowel" and not segment.rounding and not segment.rhotic:
        target[column("LP"), 1] = _SPREAD_LP if segment.height == 1 else 0.05
    # Speakers differ in their r. This one is bunched, tip down, so that it can be taught beside the retroflex ɻ.
    bunched = segment.manner == "approximant" and segment.place == "alveolar" and not segment.lateral
    if bunched or (segment.rhotic and segment.backness == 0.5):
        target[column("TTY"), 1], target[column("TBY"), 0], target[column("TCY"), 0] = -0.35, 1.0, -1.4
    elif (segment.manner == "vowel" and not segment.rhotic) or own.gate == "body":  # the tip stays out of the way
        target[column("TTY"), 1], target[column("TTX"), 0] = -0.75, 3.1
    # A target beyond the palate is drawn on it, where no gradient can bring it back.
    if segment.manner == "approximant" and segment.place == "palatal" and not segment.lateral:
        target[[column(name) for name in ("TCX", "TCY", "TBY")], 1] = 2.6, -0.6, 0.5
    return Bounds(gaps, variables, target)
