import numpy as np
import pygame
import pytest

import gazeway
from gazeway.data import areas
from gazeway.viewer.input.driving_window import DrivingWindow
from gazeway.viewer.playback.recorded import playback_of
from gazeway.workflows import drive

SIZE = (640, 360)


def key(seat, code, down=True):
    seat.handle(pygame.Event(pygame.KEYDOWN if down else pygame.KEYUP, key=code, mod=0))


def wait(seat, seconds):
    for _ in range(round(seconds * 60)):
        seat.advance(1 / 60)


def seated(scenario="highway", **options):
    seat = DrivingWindow(drive.PersonsTrip(scenario, **options), SIZE)
    key(seat, pygame.K_SPACE)
    return seat


def now(seat):
    return seat.trip.playback.frame(seat.time)


def test_keys_steer_and_brake_in_real_time():
    seat = seated(settings={"vehicles": 0, "curvature": 0})
    before = now(seat)
    key(seat, pygame.K_LEFT)
    key(seat, pygame.K_DOWN)
    wait(seat, 1)
    assert seat.time == pytest.approx(1.1)
    assert now(seat).lateral_position > before.lateral_position + 0.1 and now(seat).speed < before.speed - 4


def test_a_controller_takes_over_looks_and_hands_back():
    seat = seated("silent-failure")

    def push(axis, share):
        seat.handle(pygame.Event(pygame.CONTROLLERAXISMOTION, axis=axis, value=int(32767 * share)))

    push(pygame.CONTROLLER_AXIS_TRIGGERLEFT, 0.5)
    push(pygame.CONTROLLER_AXIS_LEFTX, 0.4)
    push(pygame.CONTROLLER_AXIS_RIGHTX, -1)
    wait(seat, 0.5)
    assert now(seat).automation == 0 and now(seat).brake > 0.3 and now(seat).steering < 0
    assert seat.trip.dataset("ann").samples["area"].iloc[-1] == "left_window"
    seat.handle(pygame.Event(pygame.CONTROLLERDEVICEREMOVED))
    wait(seat, 0.5)
    seat.handle(pygame.Event(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_A))
    wait(seat, 0.3)
    assert now(seat).automation == 2


def test_only_the_area_under_the_mouse_is_sharp():
    seat = seated()

    def sharpness(area):
        bounds = seat.view.cockpit.bounds(area).inflate(-8, -8)
        blue = seat.picture().rgb()[bounds.top : bounds.bottom, bounds.left : bounds.right, 2].astype(int)
        return (np.abs(np.diff(blue, axis=0)) > 25).sum()

    for looked_at, other in ((areas.FRONT, areas.LEFT_MIRROR), (areas.LEFT_MIRROR, areas.FRONT)):
        seat.handle(pygame.Event(pygame.MOUSEMOTION, pos=seat.view.cockpit.projection.middle(looked_at)))
        assert sharpness(looked_at) > 50 and sharpness(other) == 0


@pytest.fixture
def scripted(monkeypatch):
    """Drive with these actions in the place of a window."""
    monkeypatch.setattr(drive, "require_display", lambda remedy: None)
    return lambda actions: monkeypatch.setattr(DrivingWindow, "run", actions)


@pytest.mark.filterwarnings("error")
def test_a_monitor_runs_live_and_an_interrupted_drive_is_saved_as_pointer_gaze(scripted, tmp_path):
    def on_the_phone(seat):
        key(seat, pygame.K_SPACE)
        wait(seat, 1)
        key(seat, pygame.K_f)
        wait(seat, 5)
        raise KeyboardInterrupt

    scripted(on_the_phone)
    gazeway.drive("silent-failure", tmp_path / "drive", monitor="attend", driver="ann", size=SIZE)
    data = gazeway.load(tmp_path / "drive")
    assert data.keys == [("ann", 0)] and data.glances["area"].tolist() == ["front", "task"]
    assert data.events.query("kind == 'alert'")["time"].iloc[0] == pytest.approx(3.2, abs=0.3)
    assert data.trials["gaze_source"].tolist() == ["pointer"] and not data.trials["finished"].any()
    assert "not eye tracking" in (tmp_path / "drive" / "README.md").read_text()
    columns = {name for table in data.tables for name in data.columns(table)}
    assert not columns & {"gaze_yaw", "head_yaw", "blink", "awareness", "distracted", "believed_x", "uncertainty"}
    playback = playback_of(data)
    assert playback.pointer and not playback.has_beliefs and playback.frame(5).gaze_pitch == -38
    assert set(data.truth["side_task"]) == {"phone"}


def test_a_drive_that_never_began_leaves_nothing(scripted, tmp_path):
    scripted(lambda seat: wait(seat, 1))
    assert gazeway.drive("highway", tmp_path / "drive", size=SIZE) is None and not list(tmp_path.iterdir())


def test_a_drive_is_refused_without_a_display_or_over_other_files(cli, tmp_path):
    assert "no display" in cli("drive", "highway", "--out", tmp_path / "new").stderr
    (tmp_path / "mine.txt").touch()
    result = cli("drive", "highway", "--out", tmp_path)
    assert result.returncode == 2 and "not empty" in result.stderr
