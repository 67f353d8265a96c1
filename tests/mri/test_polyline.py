import numpy as np
import torch

from vtlive.learn.networks.contact import to_line
from vtlive.tract.polyline import arc_mm, evenly, nearest_on, points_at

CORNER = np.array([[0.0, 0], [3, 0], [3, 0], [3, 4]])


def test_points_are_found_along_one_line_or_many():
    assert arc_mm(CORNER).tolist() == [0, 3, 3, 7]
    assert points_at(CORNER, np.array([-1, 1, 5, 9])).tolist() == [[0, 0], [1, 0], [3, 2], [3, 4]]
    both = np.array([CORNER, 2 * CORNER + 1])
    np.testing.assert_allclose(points_at(both, np.array([[-1, 9], [-1, 9]])), [[[0, 0], [3, 4]], [[1, 1], [7, 4]]])
    np.testing.assert_allclose(evenly(both, 8), [evenly(line, 8) for line in both])


def test_the_nearest_place_may_be_between_points_or_at_an_end():
    points = np.array([[1.0, -2], [4, 3], [-3, 4]])
    feet, distances, segments = nearest_on(CORNER, points)
    np.testing.assert_allclose(feet, [[1, 0], [3, 3], [0, 0]], atol=1e-9)
    np.testing.assert_allclose(distances, [2, 1, 5])
    assert segments.tolist() == [0, 2, 0]
    np.testing.assert_allclose(to_line(torch.tensor(points)[None], torch.tensor(CORNER)[None])[0], distances, 1e-6)
