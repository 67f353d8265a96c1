"""The names of the parts."""

import numpy as np

from vtlive.view.picture.camera import Camera
from vtlive.view.picture.display_list import Item, Shape, Text
from vtlive.view.picture.head import Head
from vtlive.view.picture.posture import HeadFit, Posture

_SIZE_MM = 4.5
# Which way from its middle each contour has free room.
_SIDES = {
    "tongue": (0, -1.2),
    "upper-lip": (1.2, 0.6),
    "lower-lip": (1.2, -0.6),
    "upper-incisor": (0, 2),
    "lower-incisor": (0, -3),
    "soft-palate": (-1, 1),
    "pharynx": (-1, -1),
    "epiglottis": (1.6, 0),
    "thyroid-cartilage": (0.8, 0.6),
    "arytenoid": (-1, 0.8),
    "vocal-folds": (0.6, -1.2),
}


def head_labels(camera: Camera, head: Head, fit: HeadFit) -> list[Item]:
    """Each name stands still, and its line follows the part."""
    pose = head.pose
    parts = (
        ("Nasal cavity", (-45, 66), 0.5, (-28, 43.2)),
        ("Hard palate", (24, 66), 0, (-25, 26)),
        ("Ridge", (33, 50), 0, pose["upper-incisor"][24] + (0.8, 0.8)),
        ("Lips", (33, 7), 0, pose["upper-lip"][31] - (1.5, 0)),
        ("Teeth", (27, -27), 0, pose["lower-incisor"][38] - (2, 2)),
        ("Jaw", (27, -42), 0, head.on_jaw((-7, -38))),
        ("Tongue", (-43, -16), 0.5, None),
        ("Soft palate", (-100, 25), 1, (pose["soft-palate"][8] + 2 * pose["soft-palate"][41]) / 3),
        ("Uvula", (-100, 8), 1, (pose["soft-palate"][18] + pose["soft-palate"][27]) / 2),
        ("Pharynx", (-100, -14), 1, pose["pharynx"][19] + (1.5, 0)),
        ("Epiglottis", (-100, -36), 1, pose["epiglottis"][25] + (1, 0)),
        ("Vocal folds", (-100, -82), 1, head.glottis - (3, 0)),
        ("Windpipe", (-100, -106), 1, (head.glottis[0] - 5, -108)),
    )
    items: list[Item] = []
    size_px = _SIZE_MM * camera.px_a_mm * fit.size
    for name, place, align, part in parts:
        at = camera.to_px(fit.to_speaker(place))
        end = None if part is None else camera.to_px(fit.to_speaker(part))
        items += _label(name, at, end, camera, size_px, align if camera.scale[0] > 0 else 1 - align)
    return items


def contour_labels(camera: Camera, pose: Posture, size_px: float) -> list[Item]:
    """Each name beside its contour. One of a lab's own goes on the side away from the middle of them all."""
    if not pose.contours:
        return []
    middle = camera.to_px(np.mean(list(pose.contours.values()), axis=(0, 1)))
    items: list[Item] = []
    taken: list[np.ndarray] = []
    for name, line in pose.contours.items():
        part = camera.to_px(line[len(line) // 2])
        away = (part - middle) / np.abs(part - middle + 1e-6).max()
        outward = np.sign(camera.scale) * _SIDES[name] if name in _SIDES else away
        place = part + outward * size_px * 2.5
        while any((np.abs(place - other) < (5 * size_px, 1.7 * size_px)).all() for other in taken):
            place[1] += 0.2 * size_px
        taken.append(place)
        items += _label(name, place, part, camera, size_px, float(1 - np.sign(outward[0])) / 2)
    return items


def _label(name: str, at: np.ndarray, part: np.ndarray | None, camera: Camera, size: float, align: float) -> list[Item]:
    tag = Text(name, float(at[0]), float(at[1]), size, align=align, card=True)
    if part is None:
        return [tag]
    line = Shape(np.array([at, part]), edge="text", width=0.25 * camera.px_a_mm, alpha=0.75)
    return [line, Shape(np.array([part, part + 0.01]), edge="text", width=1.2 * camera.px_a_mm), tag]
