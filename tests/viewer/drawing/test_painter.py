import numpy as np
import pandas as pd
import pygame
import pytest
from scipy import ndimage

import gazeway
from gazeway.data.areas import GAZE_AREAS, TASK, UNKNOWN
from gazeway.data.cabin import area_at
from gazeway.data.objects import KINDS, ObjectKind
from gazeway.sim.scene import SIGHT
from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.interior import HAND
from gazeway.viewer.drawing.painter import Painter
from gazeway.viewer.drawing.projection import GazeProjection
from gazeway.viewer.drawing.road_users.obstacles import FUR
from gazeway.viewer.drawing.road_users.parts import BRAKE_LIGHT
from gazeway.viewer.playback.captions import captions_of
from gazeway.viewer.playback.moments import still_moment
from gazeway.viewer.playback.recorded import playback_of
from gazeway.viewer.playback.threats import find_threat


def pixels_of(picture, area, colour):
    """The (x, y) of the pixels of this colour in an area."""
    part = picture[area.top : area.bottom, area.left : area.right].astype(int)
    rows, columns = np.nonzero(np.abs(part - pygame.Color(colour)[:3]).max(axis=2) < 10)
    return np.stack([columns + area.left + 0.5, rows + area.top + 0.5], axis=1)


def staged(traffic=None, truth=None, **samples):
    """Two seconds in which nothing changes."""
    keys, time = {"driver": 0, "trial": 0}, np.arange(21) / 10
    tables = {"samples": pd.DataFrame(keys | {"time": time, "speed": 25.0} | samples)}
    if truth:
        tables["truth"] = pd.DataFrame(keys | {"time": time} | truth)
    if traffic:
        tables["traffic"] = pd.DataFrame(keys | {"time": time, "object": 1, "kind": "car", "speed": 25.0} | traffic)
    return playback_of(gazeway.Dataset(tables))


def painted(playback, time=1.0, size=(1280, 720)):
    painter = Painter(size, [playback])
    return painter.paint(time).rgb(), painter.panes[0]


def captions_at(playback, time):
    frame = playback.frame(time)
    return captions_of(playback, frame, find_threat(frame, playback.road.lane_width))


@pytest.mark.parametrize("size", [(1280, 720), (800, 600)])
@pytest.mark.parametrize(("x", "y"), [(25.0, 0.0), (40.0, 3.6)])
def test_the_hazard_is_where_the_data_puts_it(size, x, y):
    picture, pane = painted(staged({"kind": "deer", "x": x, "y": y}), size=size)
    above, projection = pane.overhead, pane.cockpit.projection
    own, deer = (pixels_of(picture, above.area, colour).mean(axis=0) for colour in (style.OWN_CAR, FUR))
    assert (deer - own) / (above.x_scale, -above.y_scale) == pytest.approx((x, y), abs=0.6)
    yaw, pitch = projection.direction(*pixels_of(picture, pane.cockpit.ahead.camera.area, FUR).mean(axis=0))
    assert yaw == pytest.approx(np.degrees(np.arctan(y / x)), abs=0.6) and -1.5 < pitch < 0


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (8, -2), (41, -9), (-24, -38)])
def test_the_gaze_point_is_where_the_data_puts_it(yaw, pitch):
    picture, pane = painted(staged(gaze_yaw=float(yaw), gaze_pitch=float(pitch)))
    centre = pixels_of(picture, pane.cockpit.area, style.GAZE).mean(axis=0)
    assert pane.cockpit.projection.direction(*centre) == pytest.approx((yaw, pitch), abs=0.7)
    assert np.sign(round(pane.cockpit.projection.centre[0] - centre[0])) == np.sign(yaw)


@pytest.mark.parametrize("side", ["right", "left"])
def test_each_area_is_drawn_where_a_look_at_it_lands(side):
    projection = GazeProjection(pygame.Rect(12, 40, 900, 330), side)
    for area in range(TASK + 1):
        assert area_at(projection.regions, *projection.direction(*projection.bounds(area).center)) == area
    assert projection.middle(GAZE_AREAS.index("left_mirror"))[0] < projection.centre[0]
    assert (projection.middle(TASK)[0] > projection.centre[0]) == (side == "right")


def test_a_car_behind_on_the_left_shows_in_the_left_mirror_only():
    (picture, pane), (empty, _) = painted(staged({"x": -12.0, "y": 3.6})), painted(staged({"x": -900.0, "y": 3.6}))
    changed = {
        GAZE_AREAS[area]: (picture != empty)[glass.top : glass.bottom, glass.left : glass.right].any()
        for area, glass in pane.cockpit.interior.mirrors.items()
    }
    assert changed["left_mirror"] and not changed["right_mirror"]


def test_brake_lights_show_in_both_views_only_while_braking():
    for braking in (False, True):
        picture, pane = painted(staged({"x": 20.0, "y": 0.0, "braking": braking}))
        for area in (pane.overhead.area, pane.cockpit.area):
            assert bool(len(pixels_of(picture, area, BRAKE_LIGHT))) == braking


def test_a_belief_is_outlined_where_it_is_held_and_fades_with_doubt():
    traffic = {"x": 30.0, "y": 0.0, "believed_x": 60.0, "believed_y": 3.6, "believed_speed": 25.0}
    (sure, pane), (unsure, _) = (painted(staged(traffic | {"uncertainty": doubt})) for doubt in (0.0, 12.0))
    around = pygame.Rect(0, 0, 120, 50).move_to(center=pane.overhead.point(60, 3.6))
    outline = pixels_of(sure, around, style.BELIEF)
    assert (outline.min(axis=0) + outline.max(axis=0)) / 2 == pytest.approx(around.center, abs=2)
    assert not len(pixels_of(unsure, around, style.BELIEF))


def test_the_still_of_a_crash_tells_its_cause(crash):
    playback = playback_of(crash)
    time = still_moment(playback)
    eyes, belief, monitor = captions_at(playback, time)
    assert eyes.headline == "On the phone" and eyes.warning
    assert float(eyes.detail.split()[0]) == pytest.approx(time - 2, abs=0.3)
    assert "Deer" not in belief.headline and belief.detail.startswith("In fact: a deer") and belief.warning
    assert monitor.headline == "None"
    assert playback.frame(playback.end).crashed and not playback.frame(playback.end - 0.2).crashed


def test_the_glance_strip_shows_each_area_at_its_time(crash):
    playback = playback_of(crash)
    picture, pane = painted(playback)
    for area, (start, end) in {0: (playback.start, 2.1), TASK: (2.1, playback.end)}.items():
        columns = pixels_of(picture, pane.timeline.area, style.AREA_COLOURS[area])
        strip = columns[columns[:, 1] == np.median(columns[:, 1]) // 1 + 0.5, 0]
        times = [pane.timeline.time_at(x, (playback.start, playback.end)) for x in (strip.min(), strip.max())]
        assert times == pytest.approx([start, end], abs=0.25)


def test_a_gap_between_glances_is_unknown_and_no_time_off_the_road():
    rows = {"start": [0.0, 1.0, 6.0], "end": [1.0, 2.0, 8.0], "area": ["front", "task", "task"]}
    playback = playback_of(gazeway.Dataset({"glances": pd.DataFrame({"driver": 7, "trial": 1} | rows)}))
    assert playback.frame(4).area == UNKNOWN and playback.frame(7).time_off_road == pytest.approx(1)
    assert captions_at(playback, 7)[1].headline == "Not recorded" and playback.subtitle == "driver 7, trial 1"
    picture, pane = painted(playback, 7)
    assert pane.overhead is None
    marked = pixels_of(picture, pane.cockpit.area, style.GAZE).mean(axis=0)
    assert area_at(pane.cockpit.projection.regions, *pane.cockpit.projection.direction(*marked)) == TASK


@pytest.mark.parametrize("size", [(320, 180), (641, 363), (500, 900), (1440, 360)])
@pytest.mark.parametrize("panes", [1, 2])
def test_views_fit_any_size_and_leave_no_trace_of_earlier_frames(crash, size, panes):
    playbacks = [playback_of(crash)] * panes
    painter = Painter(size, playbacks)
    first = painter.paint(3).rgb()
    assert (painter.paint(playbacks[0].end).rgb() != first).any() and (painter.paint(3).rgb() == first).all()
    areas = [view.area for pane in painter.panes for view in (pane.cockpit, pane.overhead, pane.timeline)]
    assert all(pygame.Rect((0, 0), size).contains(area) and len(area.collidelistall(areas)) == 1 for area in areas)


def test_objects_without_identities_stay_where_they_were_recorded():
    keys, time = {"driver": 0, "trial": 0}, np.arange(20) / 10
    objects = pd.DataFrame(keys | {"time": time.repeat(2), "x": [30.0, 60.0] * 20, "indicator": [np.nan, 1] * 20})
    playback = playback_of(gazeway.Dataset({"samples": pd.DataFrame(keys | {"time": time}), "objects": objects}))
    assert [road_user.x for road_user in playback.frame(1.05).road_users] == [30, 60]
    assert captions_at(playback, 1.05)[1].headline == "Car 25 m ahead"


def changed(traffic, **samples):
    """Which pixels a road user changes, and the pane."""
    picture, pane = painted(staged(traffic, **samples))
    empty, _ = painted(staged(traffic | {"x": -1e5}, **samples))
    return np.abs(picture.astype(int) - empty).max(axis=2) > 25, pane


def within(mask, area):
    return mask[area.top : area.bottom, area.left : area.right]


@pytest.mark.parametrize("kind", ObjectKind)
def test_every_kind_shows_from_above_and_as_far_ahead_as_the_driver_sees(kind):
    def at(near_end):
        return changed({"kind": kind.name.lower(), "x": near_end + KINDS[kind].length / 2, "y": 3.6})

    near, pane = at(30)
    assert within(near, pygame.Rect(0, 0, 30, 16).move_to(center=pane.overhead.point(30.5, 3.6))).sum() > 20
    assert within(at(SIGHT - 1)[0], pane.cockpit.area).sum() >= 4


def test_what_is_beyond_a_crest_shows_only_from_above():
    mask, pane = changed({"x": 40.0, "y": 0.0, "speed": 0.0, "in_sight": False})
    assert within(mask, pane.overhead.area).any() and not within(mask, pane.cockpit.area).any()


def test_a_road_user_has_its_own_length_and_width():
    mask, pane = changed({"kind": "truck", "x": 40.0, "y": 3.6, "length": 24.0, "width": 3.4})
    rows, columns = np.nonzero(within(mask, pane.overhead.area))
    size = np.ptp(columns) / pane.overhead.x_scale, np.ptp(rows) / pane.overhead.y_scale
    assert size == pytest.approx((24, 3.4), abs=0.4)


def test_a_long_closure_shows_beside_the_car_far_from_its_centre():
    mask, pane = changed({"kind": "barrier", "x": -1500.0, "y": 3.6, "length": 5000.0})
    views = (pane.overhead.area, pane.cockpit.interior.mirrors[GAZE_AREAS.index("left_mirror")])
    assert all(within(mask, area).sum() > 50 for area in views)
    assert within(mask, pane.cockpit.bounds(GAZE_AREAS.index("front"))).sum() > 50


def test_a_bend_shows_before_the_car_reaches_it():
    truth = {"distance": np.arange(21) * 10.0, "curvature": np.where(np.arange(21) > 10, 0.004, 0)}
    frame = staged(truth=truth).frame(0)
    assert frame.curvature == 0 and frame.bend_ahead[100 // 4] == 0 and not frame.bend_behind.any()
    assert frame.bend_ahead[204 // 4] == pytest.approx(0.004 * (204 - 105) ** 2 / 2, rel=0.03)
    bent, pane = painted(staged({"kind": "deer", "x": 150.0, "y": 0.0}, truth=truth), time=0)
    deer = pixels_of(bent, pane.cockpit.area, FUR).mean(axis=0)
    assert pane.cockpit.projection.direction(*deer)[0] == pytest.approx(np.degrees(0.002 * 45**2 / 150), abs=0.2)


@pytest.mark.parametrize(
    ("truth", "on_wheel", "on_phone"),
    [
        ({"side_task": "none"}, 2, 0),
        ({"side_task": "phone"}, 1, 1),
        ({"side_task": "phone", "hands_on_wheel": 0, "holds_phone": True}, 0, 1),
        ({"side_task": "phone", "hands_on_wheel": 2, "holds_phone": False}, 2, 0),
        ({"side_task": "none", "hands_on_wheel": 1, "holds_phone": False}, 1, 0),
    ],
)
def test_the_hands_follow_the_state_and_are_never_three(truth, on_wheel, on_phone):
    picture, pane = painted(staged(truth=truth, hands_on=1))
    skin = ndimage.binary_opening((picture == pygame.Color(HAND)[:3]).all(axis=2), iterations=3)
    labels, count = ndimage.label(skin)
    console = pane.cockpit.projection.middle(TASK)[0]
    at_console = [x > console for _, x in ndimage.center_of_mass(skin, labels, range(1, count + 1))]
    assert (at_console.count(False), at_console.count(True)) == (on_wheel, on_phone)


@pytest.mark.parametrize(
    ("kind", "y", "lateral_speed", "detail"),
    [
        ("car", 3.0, -1.0, "Cutting in"),
        ("car", 7.0, -3.0, ""),
        ("pedestrian", 5.0, -1.5, "Crossing"),
        ("car", 3.0, 0, ""),
    ],
)
def test_what_moves_sideways_into_the_path_is_a_threat(kind, y, lateral_speed, detail):
    playback = staged({"kind": kind, "x": 34.0, "y": y + lateral_speed * np.arange(21) / 10, "speed": 15.0})
    assert captions_at(playback, 0)[1].detail == detail
