"""A run of consecutive frames: what every input becomes and every output reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vtlive import FRAME_S
from vtlive.tract.channels import CHANNELS, UNNAMED_SIGNALS, UNNAMED_VARIABLES


@dataclass(slots=True)
class Frames:
    first: int  # the index of the first frame in its stream
    articulators: tuple[str, ...]
    contours: np.ndarray  # (T, articulators, 50, 2) float32, millimetres
    tract_variables: np.ndarray  # (T, variable_names) float32
    signals: np.ndarray  # (T, signal_names) float32; NaN where unknown
    phones: list[str]  # (T,) IPA; empty in a pause, and for sound
    states: np.ndarray | None = None  # (T, state size), private to the model that made them
    variable_names: tuple[str, ...] = UNNAMED_VARIABLES
    signal_names: tuple[str, ...] = UNNAMED_SIGNALS
    # (T,) from a recording: "lost" for a frame that never came, "resumed" after a gap of unknown length, or empty
    gap: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.phones)

    def __getitem__(self, part: slice) -> "Frames":
        return replace(
            self,
            first=self.first + part.indices(len(self))[0],
            contours=self.contours[part],
            tract_variables=self.tract_variables[part],
            signals=self.signals[part],
            phones=self.phones[part],
            states=None if self.states is None else self.states[part],
            gap=None if self.gap is None else self.gap[part],
        )

    @property
    def time_s(self) -> np.ndarray:
        return np.arange(self.first, self.first + len(self)) * FRAME_S

    def contour(self, articulator: str) -> np.ndarray:
        """One articulator over time, (T, 50, 2)."""
        return self.contours[:, self.articulators.index(articulator)]

    def track(self, name: str) -> np.ndarray:
        """One tract variable or signal over time, (T,). It is NaN if the frames were made without it."""
        if name in self.variable_names:
            return self.tract_variables[:, self.variable_names.index(name)]
        if name in self.signal_names:
            return self.signals[:, self.signal_names.index(name)]
        if name not in CHANNELS:
            raise ValueError(f"{name!r} is none of {', '.join(self.variable_names + self.signal_names)}")
        return np.full(len(self), np.nan, np.float32)

    def channels(self, row: int) -> dict[str, float]:
        """One frame's tract variables and signals, by name."""
        values = self.tract_variables[row].tolist() + self.signals[row].tolist()
        return dict(zip(self.variable_names + self.signal_names, values, strict=True))

    @staticmethod
    def join(runs: Sequence["Frames"]) -> "Frames":
        def joined(arrays: list[np.ndarray | None]) -> np.ndarray | None:
            known = [array for array in arrays if array is not None]
            return np.concatenate(known) if len(known) == len(runs) else None

        if len({(run.articulators, run.variable_names, run.signal_names) for run in runs}) > 1:
            raise ValueError("runs of frames with different articulators or channels cannot be joined")
        return replace(
            runs[0],
            contours=np.concatenate([run.contours for run in runs]),
            tract_variables=np.concatenate([run.tract_variables for run in runs]),
            signals=np.concatenate([run.signals for run in runs]),
            phones=[phone for run in runs for phone in run.phones],
            states=joined([run.states for run in runs]),
            gap=joined([run.gap for run in runs]),
        )
