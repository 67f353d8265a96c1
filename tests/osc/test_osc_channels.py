"""Models with other channels than the shipped ones, through the daemon, the client, a recorder and OSC."""

import json
import shutil

import msgpack
import numpy as np
import onnx
import pytest
from osc_receiver import receiver  # noqa: F401
from running_daemon import until_final

from vtlive.daemon.client import Client, join_frames
from vtlive.daemon.playback import play_source
from vtlive.daemon.private import PrivateDaemon
from vtlive.daemon.recorder import Recorder
from vtlive.daemon.wire import decode_frame, encode_frame
from vtlive.engine import Frames, animate, load_model
from vtlive.errors import VtliveError
from vtlive.files.source import open_source

WORD = [("l", 90), ("u", 90)]
EIGHT = ["LA", "LP", "TTCD", "TTCL", "TBCD", "TBCL", "VEL", "GLO"]
FIVE = ["lateral", "voicing", "confidence", "pitch_hz", "level_db"]
COPIES = {"lip_width_mm": "LA", "TDCD": "TBCD"}  # each new channel, and the shipped one whose values it has
MODELS = {
    "more": ([*EIGHT, "TDCD"], ["lip_width_mm", *FIVE]),
    "fewer": (EIGHT[:0:-1], FIVE[:0:-1]),
}


def make_model(folder, variables, signals):
    shutil.copytree(load_model("phonemes").folder, folder)
    decoder = onnx.load(folder / "decoder.onnx")
    for node in decoder.graph.node:
        node.output[:] = ["all_values" if name == "values" else name for name in node.output]
    columns = np.array([(EIGHT + FIVE).index(COPIES.get(name, name)) for name in variables + signals])
    decoder.graph.initializer.append(onnx.numpy_helper.from_array(columns, "picked_columns"))
    decoder.graph.node.append(onnx.helper.make_node("Gather", ["all_values", "picked_columns"], ["values"], axis=1))
    next(each for each in decoder.graph.output if each.name == "values").type.tensor_type.ClearField("shape")
    onnx.save(decoder, folder / "decoder.onnx")
    changes = {"name": folder.name, "tract_variables": variables, "signals": signals, "sha256": {}}
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_bytes()) | changes))
    return folder


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: make_model(tmp_path_factory.mktemp("models") / name, *names) for name, names in MODELS.items()}


def test_channels_go_by_name_all_the_way(folders, receiver, tmp_path):
    names, spoken = [*EIGHT, *FIVE, *COPIES], animate(WORD)
    mapping = tmp_path / "all.toml"
    mapping.write_text(f'[[send]]\naddress = "/{{stream}}"\nvalues = {["tv", *names[8:]]}')
    models = [argument for folder in folders.values() for argument in ("--model", folder)]
    with PrivateDaemon(*models, "--osc", f"{mapping}@{receiver.place}") as daemon, Client(daemon.address, 20) as client:
        for model, (variables, signals) in MODELS.items():
            path, lacking = tmp_path / f"{model}.vtrec", np.full(len(spoken), np.nan)
            wanted = [
                spoken.track(COPIES.get(name, name)) if name in variables + signals else lacking for name in names
            ]
            with client.subscribe() as subscriber:
                client.open("live", model=model, delay_ms=200)
                client.phones("live", WORD)
                client.end("live")
                live = until_final(subscriber)
                with Recorder(path) as recorder:
                    for frame in live:
                        recorder.add(frame)
                play_source(client, open_source(path), "shown", mute=True)
                shown = until_final(subscriber)
            for frames in (join_frames(live), Frames.join(list(open_source(path).frames())), join_frames(shown)):
                assert frames.signal_names == tuple(signals)
                has = frames.variable_names + frames.signal_names
                found = [frames.track(name)[: len(spoken)] if name in has else lacking for name in names]
                np.testing.assert_allclose(found, wanted, atol=2e-3)
            messages = receiver.messages()
            for stream in ("/live", "/shown"):
                sent = [values for address, values in messages if address == stream][: len(spoken)]
                np.testing.assert_allclose(np.transpose(sent), np.nan_to_num(wanted), atol=2e-3)


def test_a_first_version_client_finds_every_field_that_it_knows(folders):
    shipped = load_model("phonemes").rest
    head = {"stream": "s", "index": 0, "time_s": 0.0, "final": False, "contours": shipped.contours.tobytes()}
    variables, signals = ({name: shipped.track(name).item() for name in names} for names in (EIGHT, FIVE))
    whole = head | {"tract_variables": variables, "kind": "phonemes", "phone": ""} | signals
    assert encode_frame("s", shipped) == msgpack.packb(whole)
    fewer = msgpack.unpackb(encode_frame("s", load_model("phonemes", folders["fewer"]).rest))
    assert fewer.keys() == {*whole, "signals"} and sorted(fewer["tract_variables"]) == sorted(EIGHT)
    assert np.isnan([fewer["lateral"], fewer["tract_variables"]["LA"]]).all() and fewer["voicing"] == whole["voicing"]
    with pytest.raises(VtliveError, match="bad frame"):
        decode_frame(msgpack.packb(whole | {"signals": {"=SUM(A1)": 1.0}})).as_frames()


def test_a_recording_goes_on_by_name_when_the_model_changes(folders, tmp_path):
    rests, said = [load_model("phonemes", folder).rest for folder in (None, *folders.values())], []
    with Recorder(tmp_path / "all.vtrec", report=said.append) as recorder:
        for rest in rests:
            recorder.add(decode_frame(encode_frame("s", rest, final=True)))
    frames = Frames.join(list(open_source(recorder.path).frames()))
    for name in EIGHT + FIVE:
        np.testing.assert_array_equal(frames.track(name), [rest.track(name)[0] for rest in rests])
    assert said[1].endswith("not recorded: TDCD, lip_width_mm") and len(said) == 2


def test_another_speed_uses_the_daemons_default_model_or_the_one_named(folders, tmp_path):
    (tmp_path / "word.csv").write_text("phone,duration_ms\nl,90\nu,90\n")
    models = [argument for folder in folders.values() for argument in ("--model", folder)]
    with PrivateDaemon(*models) as daemon, Client(daemon.address, 20) as client, client.subscribe() as subscriber:
        for named, used in ((None, "more"), ("fewer", "fewer")):
            play_source(client, open_source(tmp_path / "word.csv"), model=named, speed=2)
            assert join_frames(until_final(subscriber)).signal_names == tuple(MODELS[used][1])
