"""Draw the pictures of the README and the manual again: `python docs/images/make.py`."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from vtlive.engine import animate
from vtlive.phones import INVENTORIES
from vtlive.phones.speak import speak
from vtlive.view.look import Look
from vtlive.view.painters.qpainter import QtPainter, blank_image
from vtlive.view.scene import Scene
from vtlive.view.video import Clip, VideoOptions, render_video
from vtlive.view.video.pacing import phone_peaks

HERE = Path(__file__).parent
SENTENCE = "My blue kangaroo sings."
LANGUAGES = {"en": "English", "fr": "French", "de": "German", "es": "Spanish"}
COLUMNS, CELL_PX, HEADING_PX = 11, 230, 56


def said(phone, language):
    """The frames of a phone between two neutral vowels, up to the one that shows it best."""
    frames = animate([("ə", 160), (phone, 200), ("ə", 160)], language)
    peaks = [row for _, row in phone_peaks(frames)]
    return frames[: peaks[len(peaks) // 2] + 1]


def paint(painter, frames, look, box):
    scene = Scene(look)
    scene.show(frames)
    painter.resetTransform()
    painter.translate(box.topLeft())
    scene.paint(painter, box.width(), box.height())


def phone_sheet():
    """English, then what each further language adds."""
    seen, groups = set(), {}
    for language in LANGUAGES:
        groups[language] = [phone for phone in INVENTORIES[language] if phone not in seen]
        seen.update(groups[language])
    heights = [HEADING_PX + -(-len(phones) // COLUMNS) * CELL_PX for phones in groups.values()]
    image, top = blank_image(COLUMNS * CELL_PX, sum(heights), False), 0
    look = Look(close=True, legend=False, source=False)
    with QPainter(image) as painter:
        sheet = QtPainter(painter, "light")
        painter.fillRect(image.rect(), sheet.colour("paper"))
        for (language, phones), height in zip(groups.items(), heights, strict=True):
            painter.resetTransform()
            sheet.text(LANGUAGES[language] + (" adds" if top else ""), 12, top + 0.55 * HEADING_PX, 30, bold=True)
            for number, phone in enumerate(phones):
                row, column = divmod(number, COLUMNS)
                box = QRect(column * CELL_PX + 4, top + HEADING_PX + row * CELL_PX, CELL_PX - 8, CELL_PX - 8)
                paint(painter, said(phone, language), look, box)
            top += height
    return image


def styles():
    image = blank_image(1500, 500, False)
    looks = (("l", Look(theme="dark")), ("k", Look(style="contours")), ("s", Look(close=True, mirror=True)))
    with QPainter(image) as painter:
        for number, (phone, look) in enumerate(looks):
            paint(painter, said(phone, "en"), look, QRect(500 * number, 0, 500, 500))
    return image


def labelled():
    scene = Scene(Look(labels=True, traces=True))
    frames = next(iter(Clip.of_speech(speak("She likes to sing", rate=0.6)).runs()))
    scene.show(frames[: list(phone_peaks(frames))[-1][1] + 1])
    return scene.image(1440, 810)


def main():
    Scene()  # text needs Qt's application
    for name, image in (("phones", phone_sheet()), ("styles", styles()), ("labelled", labelled())):
        image.save(str(HERE / f"{name}.png"), quality=0)
    clip = replace(Clip.of_speech(speak(SENTENCE, rate=0.8)), title=SENTENCE)
    options = VideoOptions((800, 450), fps=25, speed=0.6, look=Look(traces=True))
    render_video([clip], HERE / "demo.gif", options, overwrite=True)


if __name__ == "__main__":
    main()
