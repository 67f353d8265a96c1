"""Run in an environment that holds only an installed vtlive."""

import importlib.util
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np

import vtlive
from vtlive.audio.file import write_wav
from vtlive.daemon.client import Client
from vtlive.daemon.private import PrivateDaemon
from vtlive.phones.speak import speak

assert Path(vtlive.__file__).is_relative_to(sys.prefix), "this is the checkout, not the installed package"
assert not any(importlib.util.find_spec(name) for name in ("torch", "vocaltractlab_cython", "scipy"))

with PrivateDaemon() as daemon, Client(daemon.address) as client:
    lips_mm = [frame.tract_variables["LA"] for frame in client.say([("m", 90), ("ɑ", 200)], language="en")]
assert lips_mm[2] < 0.5 < 5 < lips_mm[12]

speech = speak("Hello there", "en")
write_wav(Path("hello.wav"), speech.samples, speech.sample_rate)
command = Path(sys.executable).with_name("vtlive")
assert subprocess.check_output([command, "--version"], text=True) == f"vtlive {version('vtlive')}\n"
subprocess.run([command, "replay", "hello.wav", "--out", "."], check=True)
assert np.ptp(np.load("hello.npz")["tract_variables"][:, 0]) > 3
subprocess.run([command, "render", "--say", "hello", "-o", "hello.mp4", "--size", "320x180"], check=True)
assert Path("hello.mp4").stat().st_size > 5000
lines = subprocess.run([command, "doctor"], capture_output=True, text=True).stdout.splitlines()
assert {"models", "text", "sound", "video"} <= {line.split()[1] for line in lines if line.startswith("ok")}, lines
missing = subprocess.run([command, "fit", "hello.wav", "--out", "fit"], capture_output=True, text=True)
assert missing.returncode == 1 and '".[fit]"' in missing.stderr, missing.stderr
print(f"The main job runs from {sys.prefix}")
