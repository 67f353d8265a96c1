"""A shortcut that opens the studio without a terminal."""

import platform
import plistlib
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_data_path, user_desktop_path
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter

from vtlive.engine import load_model
from vtlive.files.output import atomic_output, holds_only, refuse_existing
from vtlive.view.look import Look
from vtlive.view.painters.qpainter import blank_image
from vtlive.view.scene import Scene

NAME = "vtlive studio"
_ICON_PX = 256
_BUNDLE_FILES = r"Contents/(Info\.plist|MacOS/studio|Resources/studio\.icns)"
_OUR_SCRIPTS = re.compile(  # for Linux, macOS and Windows
    rb'\[Desktop Entry\]\nType=.*\nName=vtlive studio\nComment=.*\nExec=".*" "-m" "vtlive" "studio".*\n(\w+=.*\n){3}'
    rb"|#!/bin/sh\nexec .* -m vtlive studio.*\n"
    rb'|@chcp 65001 >nul\r\n@start "" ".*" "-m" "vtlive" "studio".*\r\n'
)


def icon_image() -> QImage:
    scene = Scene(Look(close=True, cues=False, legend=False, source=False))
    scene.show(load_model("phonemes").rest)
    image = blank_image(_ICON_PX, _ICON_PX, transparent=True)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QBrush(scene.image(_ICON_PX, _ICON_PX)))
        painter.drawRoundedRect(QRectF(image.rect()), _ICON_PX / 5, _ICON_PX / 5)
    return image


def install_shortcut(options: Sequence[str] = (), overwrite: bool = False, system: str = sys.platform) -> list[Path]:
    """Make a shortcut to `vtlive studio OPTIONS` in this Python, and return where it was put."""
    command, desktop = [sys.executable, "-m", "vtlive", "studio", *options], user_desktop_path()
    if system == "win32":
        places, write = [desktop / f"{NAME}.cmd"], _write_windows
    elif system == "darwin":
        places, write = [desktop / f"{NAME}.app"], _write_mac
    else:
        folders = [user_data_path("applications"), *([desktop] if desktop.is_dir() else [])]
        places, write = [folder / "vtlive-studio.desktop" for folder in folders], _write_linux
    for place in places:
        refuse_existing(place, overwrite, _is_our_shortcut)
    for place in places:
        with atomic_output(place, overwrite, _is_our_shortcut) as partial:
            write(partial, command)
    return places


def _is_our_shortcut(path: Path) -> bool:
    script = path / "Contents/MacOS/studio" if holds_only(path, _BUNDLE_FILES) else path
    return script.is_file() and bool(_OUR_SCRIPTS.fullmatch(script.read_bytes()))


def _write_linux(path: Path, command: list[str]) -> None:
    def quoted(word: str) -> str:
        """The desktop entry specification escapes twice: as an argument, then as a value."""
        inner = word.translate({ord(mark): f"\\{mark}" for mark in '\\"`$'})
        return '"{}"'.format(inner.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%"))

    icon = user_data_path("vtlive") / "studio.png"
    icon.parent.mkdir(parents=True, exist_ok=True)
    icon_image().save(str(icon))
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={NAME}",
        "Comment=Speech practice, seen from the inside",
        f"Exec={' '.join(map(quoted, command))}",
        f"Icon={icon}",
        "Categories=Education;",
        "Terminal=false",
    ]
    path.write_text("\n".join([*lines, ""]), "utf-8")
    path.chmod(0o755)


def _write_mac(path: Path, command: list[str]) -> None:
    """A bundle, since macOS gives the microphone only to an application that says why it wants it."""
    contents = path / "Contents"
    for folder in ("MacOS", "Resources"):
        (contents / folder).mkdir(parents=True)
    about = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": "org.vtlive.studio",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "studio",
        "CFBundleIconFile": "studio.icns",
        # macOS starts a script under Rosetta unless told otherwise, and Python's packages fit only one processor.
        "LSArchitecturePriority": [platform.mac_ver()[2] or "arm64"],
        "NSHighResolutionCapable": True,
        "NSMicrophoneUsageDescription": "The studio draws the tongue from the sound of speech.",
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(about))
    icon_image().save(str(contents / "Resources" / "studio.icns"))
    script = contents / "MacOS" / "studio"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n", "utf-8")
    script.chmod(0o755)


def _write_windows(path: Path, command: list[str]) -> None:
    """pythonw has no console, and `start` lets the script's own close at once."""
    words = [str(Path(command[0]).with_name("pythonw.exe")), *command[1:]]
    line = " ".join('"{}"'.format(word.replace("%", "%%")) for word in words)
    path.write_text(f'@chcp 65001 >nul\n@start "" {line}\n', "utf-8", newline="\r\n")
