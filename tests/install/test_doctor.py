import os
import subprocess
import sys

import numpy as np
from virtual_microphone import virtual_microphone  # noqa: F401
from virtual_screen import virtual_screen  # noqa: F401


def doctor(*arguments, **environment):
    command = [sys.executable, "-m", "vtlive", "doctor", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert "Traceback" not in done.stderr
    return done.returncode, {line.split()[1]: line for line in done.stdout.splitlines()}


def test_a_healthy_machine_passes(virtual_microphone, virtual_screen):
    player = virtual_microphone.play(0.05 * np.random.default_rng(0).standard_normal(16000 * 60), 16000)
    code, lines = doctor(DISPLAY=virtual_screen.name)
    player.kill()
    assert list(lines) == ["models", "text", "sound", "microphone", "speaker", "graphics", "video"]
    assert code == 0, lines


def test_each_problem_comes_with_its_fix(virtual_microphone, tmp_path):
    virtual_microphone.mute()
    (tmp_path / "model.json").write_text("{")
    # Every Python process gets a PyAV whose `open` has changed under us.
    (tmp_path / "sitecustomize.py").write_text("import av\nav.open = lambda: None\n")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    code, lines = doctor("--model", tmp_path, DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="", PYTHONPATH=path)
    assert code == 1
    assert [name for name, line in lines.items() if line.startswith("ok")] == ["text", "speaker"]
    assert "TypeError" in lines["sound"] and "constraints.txt" in lines["sound"]
    assert "TypeError" in lines["video"]
    assert "train it again" in lines["models"]
    assert "mute" in lines["microphone"].lower()
    assert "need a desktop" in lines["graphics"]
