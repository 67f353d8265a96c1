"""The picture's words for the shipped phoneme model's shapes."""

import pytest

from vtlive.engine import animate
from vtlive.view.picture.cues import Cues
from vtlive.view.picture.head import Head
from vtlive.view.picture.posture import Posture
from vtlive.view.video.pacing import phone_peaks


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="they are 4.8 mm apart; a second place is named under 3")
def test_the_lips_of_a_french_y_are_called_rounded():
    frames = animate([("ɑ", 160), ("y", 160), ("ɑ", 160)], "fr")
    row = list(phone_peaks(frames))[1][1]
    posture = Posture.last_of(frames[row : row + 1])
    assert "Lips rounded" in [each.words for each in Cues(posture, Head(posture)).narrowings]
