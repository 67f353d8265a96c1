"""The picture as data. Nothing here needs Qt or a screen."""

import subprocess
import sys
import xml.etree.ElementTree as ET
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from matplotlib.path import Path

from vtlive.engine import animate
from vtlive.view.look import Look, Region
from vtlive.view.painters.svg import svg_document
from vtlive.view.picture.composer import Composer
from vtlive.view.picture.display_list import DisplayList, Group, Shape, Text

FRAMES = animate([("ɑ", 160), ("m", 160), ("i", 160), ("z", 300)], "en")[:36]


def composed(frames=FRAMES, look=None, size=(960, 540), **settings):
    composer = Composer(look)
    composer.show(frames)
    vars(composer).update(settings)
    return composer.compose(*size)


def within(group):
    for item in group.items:
        yield item
        if isinstance(item, Group):
            yield from within(item)


def named(page, name):
    return [item for item in within(page) if getattr(item, "name", "") == name]


def test_a_picture_is_composed_and_written_as_svg_without_qt():
    program = """
import importlib, pkgutil, sys
import vtlive.view.picture
from vtlive.engine import animate
from vtlive.view.look import Look
from vtlive.view.painters.svg import svg_document
from vtlive.view.picture.composer import Composer

for module in pkgutil.iter_modules(vtlive.view.picture.__path__):
    importlib.import_module(f"vtlive.view.picture.{module.name}")
composer = Composer(Look(labels=True, traces=True))
composer.title = "sun"
composer.show(animate([("s", 200)]))
assert b">sun<" in svg_document([composer.compose(640, 360)])
assert not {"PySide6", "shiboken6", "vispy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("style", ["anatomy", "contours"])
@pytest.mark.parametrize("size", [(960, 540), (400, 500)])
@pytest.mark.parametrize("articulators", [11, 7])
def test_a_list_is_the_same_after_a_trip_through_json(style, size, articulators):
    frames = replace(
        FRAMES, articulators=FRAMES.articulators[:articulators], contours=FRAMES.contours[:, :articulators]
    )
    look = Look(style, labels=True, traces=True, transparent=True)
    page = composed(frames, look, size, title="ɑmiz", notice="Wait", target=FRAMES[:9], region=Region())
    sent = msgspec.json.encode(page, enc_hook=np.ndarray.tolist)
    back = msgspec.json.decode(sent, type=DisplayList, dec_hook=lambda _, points: np.array(points))
    assert svg_document([back]) == svg_document([page])


def test_every_frame_of_speech_is_plain_data():
    frames, composer = (
        animate([(phone, 70) for phone in ["f", "u", "l", "ɛ̃", "ʔ", "a", "j", "w", "t"]]),
        Composer(Look(traces=True)),
    )
    for at in np.arange(0, len(frames), 0.7):
        composer.show(frames, at=at)
        composer.clock_s = at
        assert msgspec.msgpack.encode(composer.compose(960, 540), enc_hook=np.ndarray.tobytes)


@pytest.mark.parametrize("style", ["anatomy", "contours"])
def test_the_still_part_keeps_its_key_through_speech_and_changes_it_with_the_layout(style):
    composer = Composer(Look(style))

    def key(row, width=960):
        composer.show(FRAMES[: row + 1])
        (found,) = [item.still for item in within(composer.compose(width, 540)) if getattr(item, "still", "")]
        return found

    (steady,) = {key(row) for row in range(len(FRAMES))}
    assert key(0, 1000) != steady != key(0, 500)
    composer.look = Look(style, mirror=True)
    assert key(0) != steady


@pytest.mark.parametrize(
    ("part", "points"),
    [("tongue", [5, 30]), ("upper-lip", [10, 32]), ("lower-lip", [10, 32]), ("upper-incisor", [32, 46])],
)
def test_a_part_is_found_by_name_under_a_point(part, points):
    (head,) = named(composed(), "head")
    point = FRAMES.contour(part)[-1, points].mean(0)
    assert [shape.name for shape in head.items if shape.fill and Path(shape.points).contains_point(point)][-1] == part
    assert all(shape.name for shape in head.items if shape.fill)


def test_the_legend_of_an_unknown_anatomy_has_words_and_no_signs():
    (legend,) = named(composed(replace(FRAMES, contours=FRAMES.contours[:, :, ::-1])), "legend")
    assert "Voice on" in [item.words for item in within(legend) if isinstance(item, Text)]
    assert not any(isinstance(item, Shape) for item in within(legend))


def test_signals_are_read_by_name_and_may_be_missing():
    backward = replace(FRAMES, signals=FRAMES.signals[:, ::-1], signal_names=FRAMES.signal_names[::-1])
    assert "Voice on" in composed(backward).description == composed().description
    composer = Composer(Look(traces=True))
    composer.show(FRAMES[:30])
    composer.show(replace(FRAMES, signals=FRAMES.signals[:, :0], signal_names=())[30:])
    assert "Tongue near" in (words := composer.compose(960, 540).description) and "Voice" not in words


def test_words_shrink_to_their_room_and_a_card_holds_them():
    def measure(words, size, _bold):
        return len(words) * size

    card, x, _, size = Text("0123456789", 500, 50, 20, align=1, room=120, card=True).fitted(measure)
    assert (size, x, card.rect.left, card.rect.right) == (10, 490, 380, 500)


def test_an_svg_names_its_parts_and_keeps_words_as_text():
    title = '<script>&"x"</script>'
    root = ET.fromstring(svg_document([composed(title=title, notice="a\x01\ud800"), composed(look=Look("contours"))]))
    assert root.get("viewBox") == "0 0 1920 540" and root.find(".//{*}script") is None
    assert root.find(".//*[@class='title']/{*}text").text == title
    assert root.find("{*}desc").text.startswith(f"{title}. [z]. Tongue near")
    assert {"backdrop", "hard-palate", "air", "phone", *FRAMES.articulators} <= {
        each.get("class") for each in root.iter()
    }
