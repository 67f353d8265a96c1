"""Make 0.1.0.tar.xz with that version's own commands and API: python make.py CHECKOUT"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

ARCHIVE, CHECKOUT = Path(__file__).resolve().with_name("0.1.0.tar.xz"), Path(sys.argv[1]).resolve()
os.environ["PYTHONPATH"] = str(CHECKOUT)
sys.path[:0] = [str(CHECKOUT), str(CHECKOUT / "tests" / "corpus")]

# ruff: noqa: E402, I001
import lab
import numpy as np
import torch
from pythonosc.osc_packet import OscPacket
from safetensors.torch import load_file

from vtlive.audio.file import write_wav
from vtlive.audio.mfcc import DCT, FILTERS, FLOOR, power_spectra
from vtlive.audio.resample import resample
from vtlive.daemon.client import Client
from vtlive.daemon.private import PrivateDaemon
from vtlive.daemon.recorder import Recorder
from vtlive.engine import Frames, load_model
from vtlive.files.recording import Recording
from vtlive.learn.encoders import AudioEncoder, PhoneEncoder
from vtlive.learn.export import write_model
from vtlive.learn.geometry import load_decoder
from vtlive.phones import spell
from vtlive.phones.speak import speak
from vtlive.therapy.calibration import PROMPTS, Calibration, answer, calibrate
from vtlive.therapy.cutting import Take
from vtlive.therapy.lesson import Lesson
from vtlive.therapy.store import Store
from vtlive.therapy.targets import Models, Target

PHONES = [("ʃ", 90), ("u", 108, 140.0)]
MAPPING = """version = 1
sections = 6

[[send]]
address = "/filter/cutoff"
signal = "LA"
from = [0, 15]
to = [200, 4000]
smooth_ms = 40

[[send]]
address = "/pad/{stream}"
values = [{ text = "tip" }, "tongue[80:82]", 7, { signal = "voicing", to = [0, 127], type = "int" }]
rate_hz = 30

[[send]]
address = "/all"
values = ["tv", "jaw_mm", "area_cm2", "formants_hz[1]", { signal = "pitch_hz", sustain = true }]

[[send]]
address = "/done"
values = [1]
when = "end"
"""


def run(*arguments):
    assert lab.run(*arguments) is None, arguments


def voice(speech):
    return resample(speech.samples, speech.sample_rate, 16000)


def note(name, **values):
    Path("read", f"{name}.json").write_text(json.dumps(values, ensure_ascii=False, indent=1), "utf-8")


def arrays(frames):
    return {key: getattr(frames, key) for key in ("articulators", "contours", "tract_variables", "signals", "phones")}


def inputs():
    Path("inputs/shoe.csv").write_text("phone,duration_ms\nʃ,90\nu,108\n", "utf-8")
    write_wav(Path("inputs/ma.wav"), SOUND, 16000)


def recordings():
    senders = {
        "phones": lambda client: client.phones("take", PHONES),
        "sound": lambda client: client.audio("take", SOUND, 16000),
        "mfcc": lambda client: client.mfcc("take", np.log(power_spectra(SOUND) @ FILTERS + FLOOR) @ DCT),
    }
    with PrivateDaemon() as daemon:
        for name, send in senders.items():
            where = ["--events", daemon.address.events, "--frames", daemon.address.frames]
            command = [sys.executable, "-m", "vtlive", "record", "--once", "-o", f"recordings/{name}.vtrec", *where]
            with subprocess.Popen(command, stderr=subprocess.PIPE) as recorder, Client(daemon.address) as client:
                recorder.stderr.readline()
                client.open("take", share_input=True, **({"language": "en"} if name == "phones" else {}))
                send(client)
                client.end("take")
                assert recorder.wait(30) == 0
        with Client(daemon.address) as client, Recorder(Path("recordings/gap.vtrec")) as recorder:
            frames = list(client.say(PHONES))
            for frame in frames[:4] + frames[7:10]:
                recorder.add(frame)
            recorder.break_off()
            for frame in frames[-3:]:
                recorder.add(frame)
    for path in Path("recordings").iterdir():
        recording = Recording(path)
        np.savez(f"read/{path.stem}.npz", **arrays(Frames.join(list(recording))))
        phones, sound, mfcc = recording.phones(), recording.sound(), recording.mfcc()
        note(
            path.stem,
            problems=recording.problems,
            phones=phones and [[spell(each.phone), each.duration_ms, each.pitch_hz] for each in phones],
            sound=sound and [sound[0].tolist(), sound[1]],
            mfcc=None if mfcc is None else mfcc.tolist(),
            **recording.about,
        )


def narrow_models(folder):
    """The shipped anatomy behind narrow networks of coarse random weights, which take little room."""
    torch.manual_seed(0)
    for kind in ("phonemes", "audio"):
        shipped = load_model(kind)
        weights, names = load_file(shipped.folder / "encoder.safetensors"), shipped.description.state_names
        ranges = [weights[name] for name in ("rest", "scale", "low", "high")]
        closures = [names.index(name) for name in ("lips", "tip", "body")]
        encoder = PhoneEncoder(*ranges, 16) if kind == "phonemes" else AudioEncoder(*ranges, 64, closures)
        for weight in encoder.parameters():
            weight.data = torch.randint(-1, 2, weight.shape) / 8
        *_, last_bias = encoder.parameters()
        last_bias.data.view(-1, len(names) + 1 + getattr(encoder, "choices", 0))[:, len(names)] = 4  # not at rest
        write_model(folder / kind, kind, encoder, load_decoder(shipped.folder))
        shutil.copy(shipped.folder / "geometry.safetensors", folder / kind)


def models(scratch):
    narrow_models(scratch / "narrow")
    for number in range(8):
        lab.write_npz(scratch / "lab", number, ("tongue", "upper-lip", "lower-lip", "upper-incisor"), sound=True)
    start = ("--start-from", scratch / "narrow", "--steps", 30)
    run("train", scratch / "lab", "--out", "models/trained", *start)
    run("adapt", "--model", scratch / "narrow", "--to", "child", "--out", "models/child")
    run("adapt", scratch / "lab/000.npz", "--model", "models/trained/phonemes", "--out", "models/traced")
    run("evaluate", scratch / "lab", "--model", "models/trained", "--out", "evaluation")
    page = Path("evaluation/report.html")  # its pictures are a megabyte that nothing reads
    page.write_text(re.sub(r'base64,[^"]+', "base64,", page.read_text("utf-8")), "utf-8")
    for model in ("trained", "child", "traced"):
        sources = ["inputs/shoe.csv"] if model == "traced" else ["inputs"]
        run("replay", *sources, "--model", f"models/{model}", "--out", f"read/{model}")


def exports():
    for form in ("npz", "csv", "parquet"):
        run("replay", "inputs", "--model", "models/trained", "--format", form, "--out", f"exports/{form}")
    run("replay", "inputs", "--model", "models/trained", "--variables-only", "--out", "exports/variables")
    run("replay", "inputs/shoe.csv", "--out", "exports/shipped")
    run("fit", "inputs/ma.wav", "--out", "fit")


def mapping():
    """The frames are stored ones, so that the messages do not depend on a model."""
    Path("mapping.toml").write_text(MAPPING)
    messages = []
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(20)
        with PrivateDaemon("--osc", f"mapping.toml@127.0.0.1:{receiver.getsockname()[1]}") as daemon:
            where = ["--events", daemon.address.events, "--frames", daemon.address.frames]
            run("play", "exports/shipped/shoe.npz", "--mute", *where)
            while not messages or messages[-1][0] != "/done":
                messages += [[m.message.address, m.message.params] for m in OscPacket(receiver.recv(65536)).messages]
    note("mapping", messages=messages)


def studio():
    shipped = Models.load()

    def take(speech):
        return Take(np.pad(voice(speech), 2400), 16000)

    spoken = [speak(text, "en", 0.6) for text in ("E", "ah", "ooh", PROMPTS[-1].text)]
    calibration = calibrate([answer(p, take(s), shipped) for p, s in zip(PROMPTS, spoken, strict=True)], shipped)
    with Store(Path("studio")) as store:
        first = replace(store.add_client("Client A (é)"), notes="Two lines\nof notes", keep_audio=True, retroflex=True)
        clients = [store.save_client(replace(first, calibration=calibration.to_bytes())), store.add_client("Client B")]
        for number, (client, word, ipa) in enumerate([(clients[0], "red", "ɹɛd"), (clients[1], "bee", "bi")]):
            sound = take(speak(word, "en"))
            attempt, frames = Lesson(Target(word, ipa), shipped, client).hear(sound, client.id, 1.7e9, bool(number))
            attempt = store.add_attempt(attempt, frames, sound)
            if not number:
                store.save_attempt(replace(attempt, rating="close", note="=a note"))
        store.remember("client", str(clients[0].id))
    with Store(Path("studio")) as store:
        attempts = [attempt for client in store.clients() for attempt in store.attempts(client.id)]
        for attempt in attempts:
            sound = {"samples": kept.samples} if (kept := store.take(attempt)) else {}
            np.savez(f"read/attempt-{attempt.id}.npz", **arrays(store.frames(attempt)), **sound)
        found = Calibration.read(store.clients()[0].calibration)
        note(
            "studio",
            clients=[asdict(replace(client, calibration=None)) for client in store.clients()],
            attempts=list(map(asdict, attempts)),
            vowels={sample.vowel: sample.strays for sample in found.samples},
            sentence=found.sentence,
            voice=[part.tolist() for part in found.voice()],
        )


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 1_700_000_000
    return member


SOUND = voice(speak("ma", "en", 1.3))[1600:6400]
with tempfile.TemporaryDirectory() as temporary:
    for folder in ("inputs", "read"):
        Path(temporary, "stored", folder).mkdir(parents=True)
    os.chdir(Path(temporary, "stored"))
    inputs()
    recordings()
    studio()
    models(Path(temporary))
    exports()
    mapping()
    with tarfile.open(ARCHIVE, "w:xz", preset=8) as archive:
        for path in sorted(Path().iterdir()):
            archive.add(path, filter=anonymous)
    os.chdir(ARCHIVE.parent)
