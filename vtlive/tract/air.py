"""The air column from glottis to lips, from one frame's contours: its centre line, widths and area function."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from vtlive.tract import CONTACT_MM
from vtlive.tract.cuts import CUTS, Cuts, cut
from vtlive.tract.tube import formants_hz, resample

# A side view shows no breadth, so a cut's area comes from this table, fitted by recipes/area_table.py. Each row is a
# station along the tract. Its columns are log areas at GAPS_MM, then the weights of the two terms in `terms`.
TABLE = Path(__file__).with_name("areas.json")
STATIONS = 28
GAPS_MM = (1.0, 2.0, 3.5, 6.0, 10.0, 16.0, 28.0)
SPREAD = np.maximum(0, 1 - np.abs(np.linspace(0, STATIONS - 1, CUTS)[:, None] - np.arange(STATIONS)))
_LOG_GAPS, _KNOTS = np.log(GAPS_MM), np.arange(len(GAPS_MM))
LEAST_CM2 = 0.1  # of an open cut: a fricative's channel. The table has seen nothing narrower
_OPEN_MM = 0.8  # from here down to contact, the area tapers to nothing
_SEALED_MM = CONTACT_MM + 0.17  # the tract variables count from the 0.15 mm that a closure leaves between contours
_LATERAL_CM2 = 0.25  # VocalTractLab's least area beside the tongue in /l/
_NASAL_CM2_A_MM = 0.28  # gives VocalTractLab's own area, within 0.25 cm²
_ACOUSTIC_SECTIONS = 32


@dataclass(slots=True)
class AirColumn:
    cuts: Cuts
    places_mm: np.ndarray  # (CUTS,) each cut's distance from the glottis along the centre line
    cut_areas_cm2: np.ndarray  # (CUTS,)

    @property
    def length_mm(self) -> float:
        return float(self.places_mm[-1])

    def areas_cm2(self, sections: int) -> np.ndarray:
        """The area function: equal sections from glottis to lips, 0 in a closure."""
        return resample(self.bounds_mm, self.cut_areas_cm2, sections)

    @property
    def bounds_mm(self) -> np.ndarray:
        """Where each cut's share of the column starts and ends, (CUTS + 1,)."""
        return np.concatenate([[0], (self.places_mm[1:] + self.places_mm[:-1]) / 2, self.places_mm[-1:]])

    def widths_mm(self, sections: int) -> np.ndarray:
        """The airway's width in the side view, at the middle of each section."""
        return np.interp(self._middles_mm(sections), self.places_mm, self.cuts.widths_mm)

    def centre_mm(self, sections: int) -> np.ndarray:
        """The middle of each section, (sections, 2)."""
        return np.interp(self._middles_mm(sections), self.places_mm, self.cuts.centre).view(float).reshape(-1, 2)

    def formants_hz(self) -> np.ndarray:
        """F1 to F4, without the nose."""
        return formants_hz(self.areas_cm2(_ACOUSTIC_SECTIONS), self.length_mm)

    def _middles_mm(self, sections: int) -> np.ndarray:
        return (np.arange(sections) + 0.5) * (self.length_mm / sections)


def terms(cuts: Cuts) -> np.ndarray:
    """What the table's columns multiply, (CUTS, columns)."""
    gaps_mm = np.maximum(cuts.gaps_mm, GAPS_MM[0])
    found = np.empty((CUTS, len(GAPS_MM) + 2))
    found[:, :-2] = np.maximum(0, 1 - np.abs(np.interp(np.log(gaps_mm), _LOG_GAPS, _KNOTS)[:, None] - _KNOTS))
    found[:, -2] = np.log((cuts.widths_mm + 2) / (cuts.gaps_mm + 2))  # a pocket, as under a raised tongue tip
    found[:, -1] = min(max(cuts.outer[-1].real / 10 - 1, -0.5), 1)  # lips that reach further are also rounder
    return found


@cache
def _shipped_table() -> np.ndarray:
    return SPREAD @ json.loads(TABLE.read_bytes())["stations"]


def from_cuts(cuts: Cuts, table: np.ndarray, lateral: float = 0.0) -> AirColumn:
    """The column through some cuts, given a row of the table for each."""
    areas = np.maximum(np.exp((terms(cuts) * table).sum(axis=1)), LEAST_CM2)
    opening = np.minimum(np.maximum((cuts.gaps_mm - _SEALED_MM) / (_OPEN_MM - _SEALED_MM), 0), 1)
    areas = np.where(cuts.sealing, areas * opening, areas)
    if lateral > 0.5:
        areas = np.where(cuts.lingual, np.maximum(areas, _LATERAL_CM2), areas)
    steps_mm = np.abs(cuts.centre[1:] - cuts.centre[:-1]) + 1e-6
    return AirColumn(cuts, np.concatenate([[0], steps_mm.cumsum()]), areas)


def air_column(contours: np.ndarray, articulators: tuple[str, ...], lateral: float = 0.0) -> AirColumn | None:
    """The column of one frame's contours (articulators, 50, 2). None without a tongue, a palate and a pharynx."""
    cuts = cut(contours, articulators)
    return None if cuts is None else from_cuts(cuts, _shipped_table(), lateral)


def nasal_cm2(velum_mm: float) -> float:
    """The opening into the nose, from the tract variable VEL."""
    return 0.0 if velum_mm <= CONTACT_MM else (velum_mm - CONTACT_MM) * _NASAL_CM2_A_MM
