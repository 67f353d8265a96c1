import av
import numpy as np
import pytest

from vtlive.audio.file import open_audio
from vtlive.errors import VtliveError
from vtlive.files import transcript


def test_the_limit_holds_for_a_sound_that_does_not_state_its_length(tmp_path, monkeypatch):
    with av.open(str(sound := tmp_path / "a.webm"), "w") as file:
        stream = file.add_stream("libopus", 48000, layout="mono")
        block = av.AudioFrame.from_ndarray(np.zeros((1, 48000), np.float32), "flt", "mono")
        block.sample_rate, block.pts = 48000, 0
        file.mux([*stream.encode(block), *stream.encode(None)])
    (text := tmp_path / "a.txt").write_text("she")
    monkeypatch.setattr(transcript, "MAX_MINUTES", 0.01)
    assert open_audio(sound).duration_s is None
    with pytest.raises(VtliveError, match="aligns up to"):
        transcript.align_file(sound, text, "en")
