from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer
from scipy import ndimage
from virtual_screen import virtual_screen  # noqa: F401

from vtlive.engine import animate, load_model
from vtlive.phones import INVENTORIES
from vtlive.tract.polyline import lengths
from vtlive.view.look import PALETTES, Look, Region
from vtlive.view.painters.lettering import line_outline, line_width
from vtlive.view.painters.qpainter import blank_image, pixels
from vtlive.view.painters.svg import svg_document
from vtlive.view.picture.cues import Cues
from vtlive.view.picture.head import Head
from vtlive.view.picture.posture import Posture, fit_head
from vtlive.view.scene import Scene
from vtlive.view.video.pacing import phone_peaks

pytestmark = pytest.mark.usefixtures("virtual_screen")
BARE = Look(symbol=False, cues=False, legend=False, source=False)


def said(phone, language="en"):
    frames = animate([("ɑ", 160), (phone, 160), ("ɑ", 160)], language)
    row = list(phone_peaks(frames))[1][1]
    return frames[row : row + 1]


def picture(frames, look=BARE, size=(300, 325), kind="phonemes", **settings):
    scene = Scene(look)
    scene.show(frames, kind)
    for name, value in settings.items():
        setattr(scene, name, value)
    image = scene.image(*size)
    return pixels(image).astype(int)


def covered(image, role):
    return (image[..., 2::-1] == list(bytes.fromhex(PALETTES["light"][role][1:]))).all(-1)


def as_a_child(frames):
    """Smaller, with a much shorter pharynx and a slight bend."""
    x, y = np.moveaxis(frames.contours, -1, 0)
    return replace(frames, contours=np.stack([0.8 * x + 0.0004 * y**2, 0.78 * y + 0.0012 * y**2], axis=-1))


@pytest.fixture(scope="module")
def poses():
    phones = [(phone, 90) for language in ("en", "fr") for phone in INVENTORIES[language]]
    frames = animate(phones)
    return [frames[row : row + 1] for row in range(0, len(frames), 7)]


@pytest.mark.parametrize("speaker", [lambda frames: frames, as_a_child], ids=["shipped", "child"])
def test_no_pose_opens_a_hole_in_the_head(poses, speaker):
    for frames in map(speaker, poses):
        assert fit_head(Posture.last_of(frames)) is not None
        parts, _ = ndimage.label(picture(frames, replace(BARE, transparent=True))[..., 3] < 200, np.ones((3, 3)))
        outside = np.unique(np.r_[parts[0], parts[-1], parts[:, 0], parts[:, -1], 0])
        assert (~np.isin(parts, outside)).sum() <= 3, frames.phones


def test_the_skin_has_no_spikes_and_the_chin_follows_the_jaw(poses):
    chins, teeth = [], []
    for frames in poses:
        head = Head(Posture.last_of(frames))
        outline = next(shape for shape in head.shapes() if shape.fill == "skin").points
        skin = outline[lengths(outline - head.pose["lower-lip"][30]).argmin() :]
        steps = np.diff(skin @ (1, 1j))
        assert np.degrees(np.abs(np.angle(steps[1:] / steps[:-1]))).max() < 40, frames.phones
        chins.append(skin[skin[:, 0] > -12, 1].min())
        teeth.append(head.pose["lower-incisor"][33, 1])
    assert np.corrcoef(chins, teeth)[0, 1] > 0.9


@pytest.mark.parametrize(
    ("phone", "place", "air", "voice"),
    [
        ("p", "Lips together", "held back", "off"),
        ("m", "Lips together", "through the nose", "on"),
        ("f", "the teeth", "through the mouth", "off"),
        ("θ", "the teeth", "through the mouth", "off"),
        ("d", "on the ridge", "held back", "on"),
        ("t̪", "on the teeth", "held back", "off"),
        ("z", "near the ridge", "through the mouth", "on"),
        ("ʃ", "near the back of the ridge", "through the mouth", "off"),
        ("β", "Lips nearly together", "through the mouth", "on"),
        ("l", "Tongue on", "past the tongue's sides", "on"),
        ("k", "palate", "held back", "off"),
        ("ŋ", "palate", "through the nose", "on"),
        ("j", "Tongue near", "through the mouth", "on"),
        ("ɛ̃", "Open", "mouth and nose", "on"),
        ("ʔ", "Vocal folds shut", "held back", "off"),
    ],
)
def test_cues_say_what_a_teacher_would(phone, place, air, voice):
    pose = Posture.last_of(said(phone))
    words = Cues(pose, Head(pose)).words()
    assert place in words[0] and air in words[1] and words[2] == f"Voice {voice}"


def test_narrow_lips_are_called_rounded_when_they_are():
    pose = Posture.last_of(said("w"))
    assert "Lips rounded" in [each.words for each in Cues(pose, Head(pose)).narrowings]


def test_arrows_leave_by_the_nose_or_the_mouth_or_not_at_all():
    def exits(phone):
        pose = Posture.last_of(said(phone))
        air = next(group for group in Cues(pose, Head(pose)).signs(0) if group.name == "air")
        points = np.concatenate([shape.points for shape in air.items if shape.fill == "flow"])
        outside = points[points[:, 0] > 20]
        return bool((outside[:, 1] > 10).any()), bool((outside[:, 1] < 5).any())

    assert [exits(phone) for phone in ("n", "s", "ɛ̃", "t")] == [
        (True, False),
        (False, True),
        (True, True),
        (False, False),
    ]


def test_rest_has_no_cues():
    rest = load_model("phonemes").rest
    assert (picture(rest) == picture(rest, Look(source=False))).all()


def test_a_scene_draws_the_same_whatever_it_drew_before(poses):
    scene = Scene(BARE)
    for frames in (poses[0], as_a_child(poses[1]), poses[2], poses[3]):
        scene.show(frames)
        image = scene.image(300, 325)
        assert np.abs(pixels(image) - picture(frames)).mean() < 0.05


def test_a_mirror_flips_the_head():
    frames = said("s")
    assert np.abs(picture(frames, replace(BARE, mirror=True))[:, ::-1] - picture(frames)).mean() < 1


def test_low_confidence_fades_and_the_source_is_named():
    frames = said("s")
    unsure = replace(frames, signals=frames.signals.copy())
    unsure.track("confidence")[:] = 0.1
    assert picture(unsure).std() < 0.5 * picture(frames).std()
    assert (picture(frames, Look(), kind="audio") != picture(frames, Look())).any()


def test_target_region_and_hiding():
    frames, target = said("i"), said("u")
    assert not covered(picture(frames, size=(600, 650)), "target").any()
    assert covered(picture(frames, size=(600, 650), target=target), "target").sum() > 100
    marked = (picture(frames, region=Region("tongue", 34, 42)) != picture(frames)).any(-1)
    assert 100 < marked.sum() < 1500
    assert (picture(frames, hidden=True) == picture(target, hidden=True)).all()


def test_another_anatomy_falls_back_to_contours():
    frames = said("s")
    fewer = replace(frames, articulators=frames.articulators[:7], contours=frames.contours[:, :7] * 1.3 + 120)
    backward = replace(frames, contours=frames.contours[:, :, ::-1])
    for other in (fewer, backward):
        image = picture(other, Look(labels=True, traces=True), (900, 900))
        assert not covered(image, "skin").any() and covered(image, "line0").sum() > 100


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, 1e30])
@pytest.mark.parametrize("style", ["anatomy", "contours"])
def test_broken_frames_are_drawn_without_an_error(value, style):
    frames = said("s")
    for part in ("contours", "tract_variables", "signals"):
        broken = replace(frames, **{part: np.full_like(getattr(frames, part), value)})
        with np.errstate(invalid="ignore"):
            assert covered(picture(broken, Look(style, labels=True, traces=True), (320, 180)), "paper").any()


@pytest.mark.parametrize("size", [(32, 32), (200, 900), (1500, 200), (2560, 1440)])
def test_any_size_shows_the_tongue(size):
    assert covered(picture(said("s"), Look(traces=True), size), "tongue").any() or size == (32, 32)


def test_the_tilde_of_a_nasal_vowel_stands_above_it():
    frames, look = said("ɛ"), replace(BARE, symbol=True)
    plain, nasal = (picture(replace(frames, phones=[phone]), look, (600, 650)) for phone in ("ɛ", "ɛ̃"))
    letter, tilde = np.nonzero(covered(plain, "text"))[0], np.nonzero((plain != nasal).any(-1))[0]
    assert tilde.max() < letter[letter > 300].min()


LOOKS = [
    Look(labels=True, traces=True),
    Look("contours", "dark", mirror=True, labels=True),
    Look(close=True, transparent=True),
]


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize(("size", "confidence"), [((640, 360), 1.0), ((400, 500), 0.3)])
def test_an_svg_looks_like_the_image(look, size, confidence):
    frames = animate([("s", 160), ("ɛ̃", 160), ("l", 160)])[:22]
    frames.track("confidence")[:] = confidence
    scene = Scene(look)
    scene.show(frames)
    scene.title, scene.target, scene.region = "ɛ̃ नमस्ते", said("u"), Region("tongue", 22, 38)
    image, drawing = scene.image(*size), blank_image(*size, transparent=True)
    with QPainter(drawing) as painter:
        QSvgRenderer(svg_document([scene.compose(*size)], line_width, line_outline)).render(painter)
    difference = np.abs(pixels(image).astype(int) - pixels(drawing))
    # Qt's reader does not clip, so only what the tract's area cannot spill into is the same everywhere.
    area = next(item.clip for item in scene.compose(*size).items if getattr(item, "name", "") == "tract")
    inside = difference[: int(area.bottom), int(area.left) : int(area.right)]
    assert inside.mean() < 1.5 and (inside.max(-1) > 128).mean() < 0.002


@pytest.mark.parametrize("theme", PALETTES)
def test_cues_and_words_stand_out_without_colour_vision(theme):
    def luminance(role):
        rgb = np.array(list(bytes.fromhex(PALETTES[theme][role][1:]))) / 255
        return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ (0.2126, 0.7152, 0.0722) + 0.05

    pairs = [("flow", "air"), ("voice", "vestibule"), ("mark", "place"), ("target", "halo"), ("quiet", "card")]
    for pair in pairs + [(f"line{number}", "paper") for number in range(6)]:
        assert max(map(luminance, pair)) / min(map(luminance, pair)) >= 3, pair
