"""The shipped models against measured pellets. This needs the data folder."""

import numpy as np
import pytest
import torch

from vtlive import FRAME_S
from vtlive.engine import Frames
from vtlive.files.source import open_source
from vtlive.learn.networks.decoder import Decoded
from vtlive.learn.teacher.fit_table import correlation, model_measures
from vtlive.learn.teacher.measured import read_speakers


@pytest.fixture(scope="module")
def speakers(data):
    return read_speakers(data, leave_out=[folder.name for folder in (data / "mri").glob("*/")])


@pytest.mark.parametrize(("suffix", "lookahead_ms", "least"), [("TextGrid", None, 0.82), ("flac", 18, 0.76)])
def test_shapes_follow_the_pellets(data, speakers, suffix, lookahead_ms, least):
    scores = []
    for speaker in speakers:
        shown = []
        paths = sorted((data / "xray").glob(f"{speaker.name}_*.{suffix}"))
        for path, own in zip(
            paths,
            np.split(speaker.time_s, np.searchsorted(speaker.time_s, speaker.sequence.origins_s[1:])),
            strict=True,
        ):
            frames = Frames.join(list(open_source(path, lookahead_ms=lookahead_ms).frames()))
            rows = (
                np.round((own - speaker.sequence.origins_s[len(shown)]) / FRAME_S).astype(int).clip(0, len(frames) - 1)
            )
            shown.append((frames.contours[rows], frames.tract_variables[rows]))
        contours, variables = (torch.tensor(np.concatenate(part)) for part in zip(*shown, strict=True))
        found = model_measures(Decoded(contours, variables, None), frames.articulators)
        scores += [correlation(found[name], speaker.measures[name]) for name in ("LA", "TTCD", "TBCD")]
    assert np.mean(scores) >= least
