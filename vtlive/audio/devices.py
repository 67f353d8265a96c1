"""Sound devices: listing them, finding one by name, and opening streams on them.

PortAudio sees new devices only when it is restarted, and a restart frees every open stream under its owner's feet.
So all of a process's streams are opened and closed here, and PortAudio is restarted whenever there is none.
Microphones may stay open for hours, so they give way to a restart when the speakers have changed, and then reopen.
"""

import json
import os
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any, Literal

from vtlive.errors import VtliveError

Direction = Literal["input", "output"]

_MME_NAME_LENGTH = 31  # Windows' default sound system cuts names there
_WITH_WHOLE_NAMES = ("Windows DirectSound", "Windows WASAPI")  # these list the same devices
_PRINT_SPEAKERS = (
    "import json, sounddevice as s; print(json.dumps([s.query_devices(), s.query_hostapis(), s.default.device[1]]))"
)
_PRINT_SPEAKERS_S = 5.0

_lock = threading.RLock()
_streams: dict[Any, Direction] = {}
_imports: dict[str | None, ModuleType] = {}


class DeviceError(VtliveError):
    """Sound cannot be captured or played now."""


class NoPortAudioError(DeviceError):
    """No device can work until PortAudio is installed."""


@dataclass(frozen=True)
class Device:
    number: int  # changes as devices come and go; store the name
    name: str
    host_api: str
    channels: int
    sample_rate: int
    default: bool


def _sounddevice() -> Any:
    """Importing it starts PortAudio, which may fail now and work later."""
    if "sounddevice" not in sys.modules and (spec := find_spec("sounddevice")) and spec.loader:
        # Each try runs in the same module: a failed `import` keeps 250 kB for good, and capture tries twice a second.
        module = _imports.setdefault(spec.origin, module_from_spec(spec))
        try:
            spec.loader.exec_module(module)
        except OSError as error:
            raise NoPortAudioError(
                "PortAudio is not installed. Install it (Debian and Ubuntu: sudo apt install libportaudio2; "
                "Fedora: sudo dnf install portaudio) and start again."
            ) from error
        except getattr(module, "PortAudioError", ()) as error:
            raise _no_answer(error) from error
        sys.modules["sounddevice"] = module
    return sys.modules["sounddevice"]


@contextmanager
def hushed() -> Iterator[None]:
    """ALSA prints five lines of its own for each failed attempt, which would bury the message that helps.

    This silences the whole process's standard error, so it is only for repeating what has failed already.
    """
    if sys.platform != "linux":
        yield
        return
    with open(os.devnull, "wb") as nowhere, os.fdopen(os.dup(2), "wb") as stderr:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


def list_devices(kind: Direction = "input") -> list[Device]:
    """The devices there are now. An open stream holds the list of its own kind still, and playback holds both."""
    with _lock:
        sounddevice = _sounddevice()

        def known() -> list[Device]:
            default = sounddevice.default.device[kind]
            return _devices(kind, sounddevice.query_devices(), sounddevice.query_hostapis(), default)

        try:
            if kind == "output" and set(_streams.values()) == {"input"} and _speakers_differ_from(known()):
                for stream in list(_streams):
                    close_stream(stream)
            if not _streams:
                # Despite the underscores, these two are in sounddevice's manual, under "Expert Mode".
                with suppress(sounddevice.PortAudioError):  # its last start failed
                    sounddevice._terminate()
                sounddevice._initialize()
            return known()
        except sounddevice.PortAudioError as error:
            raise _no_answer(error) from error


def _speakers_differ_from(known: list[Device]) -> bool:
    """Only another process can look without disturbing this one's streams."""
    command = [sys.executable, "-P", "-c", _PRINT_SPEAKERS]
    try:
        printed = subprocess.run(command, capture_output=True, check=True, timeout=_PRINT_SPEAKERS_S).stdout
        now = _devices("output", *json.loads(printed))
    except (subprocess.SubprocessError, OSError, ValueError):
        return False
    return {replace(device, number=0) for device in now} != {replace(device, number=0) for device in known}


def _devices(kind: Direction, found: Iterable[dict], host_apis: list[dict], default: int) -> list[Device]:
    """Within a sound system, each gets a name that is its own."""
    listed = [
        Device(
            number=each["index"],
            name=each["name"],
            host_api=host_apis[each["hostapi"]]["name"],
            channels=each[f"max_{kind}_channels"],
            sample_rate=round(each["default_samplerate"]),
            default=each["index"] == default,
        )
        for each in found
        if each[f"max_{kind}_channels"]
    ]
    whole_names = {device.name for device in listed if device.host_api in _WITH_WHOLE_NAMES}
    devices, seen = [], Counter[tuple[str, str]]()
    for device in listed:
        names = _uncut(device.name, whole_names) if device.host_api == "MME" else []
        if len(names) > 1:
            continue  # nothing tells which of them it is, and each is listed under its whole name
        name = names[0] if names else device.name
        seen[name, device.host_api] += 1
        count = seen[name, device.host_api]
        devices.append(replace(device, name=name if count == 1 else f"{name} #{count}"))
    if devices and not any(device.default for device in devices):
        devices[0] = replace(devices[0], default=True)  # on Windows, MME's stand-in for the system's choice
    return devices


def _uncut(name: str, names: Iterable[str]) -> list[str]:
    return [whole for whole in names if whole[:_MME_NAME_LENGTH] == name]


def present_name(remembered: str | None, names: list[str]) -> str | None:
    """Which of the names a stored one is, even if it was stored as MME cuts it."""
    matches = [remembered] if remembered in names else _uncut(remembered or "", names)
    return matches[0] if len(matches) == 1 else None


def find_device(wanted: Device | str | int | None, kind: Direction = "input") -> Device:
    """The system's default, or a device by its number, its name, part of its name or an earlier listing."""
    devices, noun = list_devices(kind), "microphone" if kind == "input" else "speaker"
    if wanted is None:
        if not devices:
            raise DeviceError(f"No {noun} was found. Plug one in, and check the system's sound settings.")
        return max(devices, key=lambda device: device.default)
    if isinstance(wanted, Device):
        matches = [device for device in devices if device.name == wanted.name]
        matches = [device for device in matches if device.host_api == wanted.host_api] or matches
        wanted = wanted.name
    elif isinstance(wanted, int) or wanted.isdecimal():
        matches = [device for device in devices if device.number == int(wanted)]
    else:
        matches = [device for device in devices if device.name == wanted]
        matches = matches or [device for device in devices if wanted.casefold() in device.name.casefold()]
    if not matches:
        raise DeviceError(f"No {noun} matches '{wanted}'. Plug it in, or pick another: `vtlive devices` lists them.")
    # Windows lists each device once for each of its sound systems; that is not a choice the user must make.
    for host_api in (_WITH_WHOLE_NAMES[0], matches[0].host_api):
        if len(names := [device.name for device in matches if device.host_api == host_api]) > 1:
            raise DeviceError(f"'{wanted}' could be any of: {'; '.join(names)}. Give more of the name, or the number.")
    return matches[0]


def open_stream(
    wanted: Device | str | int | None, kind: Direction, block_s: float, callback: Callable[..., None]
) -> tuple[Any, Device]:
    """A float32 stream at the device's own rate, in mono or stereo, not yet started. End it with `close_stream`."""
    with _lock:
        device, sounddevice = find_device(wanted, kind), _sounddevice()
        try:
            stream = (sounddevice.RawInputStream if kind == "input" else sounddevice.RawOutputStream)(
                device=device.number,
                samplerate=device.sample_rate,
                channels=min(device.channels, 2),
                dtype="float32",
                blocksize=round(block_s * device.sample_rate),
                latency="low" if kind == "input" else "high",
                callback=callback,
            )
        except sounddevice.PortAudioError as error:
            raise _refusal(device, error) from error
        _streams[stream] = kind
        return stream, device


def start_stream(stream: Any, device: Device) -> None:
    """Start the callbacks, or close the stream and say why not."""
    with _lock:
        try:
            stream.start()
        except _sounddevice().PortAudioError as error:
            close_stream(stream)
            raise _refusal(device, error) from error


def has_stopped(stream: Any) -> bool:
    """Whether its device has failed. One that gave way to a restart is `closed` instead."""
    with _lock:
        try:
            return not (stream.closed or stream.active)
        except _sounddevice().PortAudioError:
            return True


def close_stream(stream: Any) -> None:
    with _lock:
        if stream in _streams:
            stream.close()
            del _streams[stream]


def _no_answer(error: Exception) -> DeviceError:
    return DeviceError(f"The sound system does not answer ({error.args[0]}). Check that it runs.")


def _refusal(device: Device, error: Exception) -> DeviceError:
    return DeviceError(
        f"'{device.name}' cannot be opened ({error.args[0]}). Check that it is plugged in, "
        "that no other program holds it, and that the system's privacy settings allow it."
    )
