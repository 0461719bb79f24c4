import numpy as np
import pytest
from pygame import Rect

from gazeway.viewer.drawing import shapes
from gazeway.viewer.drawing.canvas import Canvas


def covered(canvas):
    return canvas.rgb()[..., 0].sum() / 255


@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(10.3, 10.1), (50.7, 10.1), (10.3, 40.6)], 40.4 * 30.5 / 2),
        (shapes.ring(32, 32, 20, 4), np.pi * (20**2 - 16**2)),
        ([(-1e6, -5), (1e6, -5), (1e6, 2.5), (-1e6, 2.5)], 64 * 2.5),
        ([(0, 0), (np.nan, 5), (9, 9)], 0),
    ],
)
def test_coverage_equals_the_area_inside_the_picture(outline, area):
    canvas = Canvas((64, 64), 1)
    canvas.fill(outline, "#FFFFFF")
    assert covered(canvas) == pytest.approx(area, rel=0.02)


def test_paint_blends_and_keeps_to_its_clip():
    canvas = Canvas((8, 8), 1)
    canvas.fill(shapes.box(4, 4, 8, 8), "#0000FF")
    with canvas.inside(Rect(2, 2, 3, 3)):
        canvas.fill(shapes.box(4, 4, 100, 100), "#FF0000", 0.5)
    expected = np.tile([0, 0, 255], (8, 8, 1))
    expected[2:5, 2:5] = (128, 0, 127)
    assert np.abs(canvas.rgb() - expected).max() <= 1
