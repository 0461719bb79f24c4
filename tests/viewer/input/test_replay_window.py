import pygame
import pytest

from gazeway import UserError
from gazeway.viewer.input.replay_window import ReplayWindow
from gazeway.viewer.playback.recorded import playback_of


def nothing_else(direction, crash):
    raise UserError("There is no other trial.")


@pytest.fixture
def player(crash):
    return ReplayWindow([playback_of(crash)], (1280, 720), nothing_else, start=1.0)


def press(player, *keys, mod=0):
    for key in keys:
        player.handle(pygame.Event(pygame.KEYDOWN, key=key, mod=mod))


def test_keys_play_pause_step_and_change_speed(player):
    press(player, pygame.K_UP)
    player.advance(0.5)
    assert player.time == pytest.approx(2)
    press(player, pygame.K_SPACE)
    player.advance(1)
    press(player, pygame.K_RIGHT, pygame.K_RIGHT, pygame.K_LEFT)
    assert player.time == pytest.approx(2.1)
    press(player, pygame.K_SPACE)
    player.advance(100)
    assert player.time == player.whole[1] and not player.playing


def test_e_visits_each_event_in_turn(player, crash):
    times = sorted(set(crash.events["time"][crash.events["time"] > 1]))
    for time in times:
        press(player, pygame.K_e)
        assert player.time == time
    press(player, pygame.K_e, mod=pygame.KMOD_LSHIFT)
    assert player.time == times[-2]


def test_dragging_scrubs_after_a_resize_and_zoom_keeps_the_playhead(player):
    player.resize((900, 600))
    area = player.painter.panes[0].timeline.area
    player.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=area.center))
    middle = player.time
    assert 0.35 < middle / player.whole[1] < 0.5
    player.handle(pygame.Event(pygame.MOUSEMOTION, pos=area.midright))
    assert player.time == player.whole[1]
    player.handle(pygame.Event(pygame.MOUSEBUTTONUP, button=1, pos=area.center))
    player.seek(middle)
    press(player, pygame.K_PLUS)
    assert player.page[0] < middle < player.page[1]
    assert player.page[1] - player.page[0] == pytest.approx((player.whole[1] - player.whole[0]) / 2)


@pytest.mark.parametrize("key", [pygame.K_h, pygame.K_n])
def test_help_and_notices_appear_over_the_picture(player, key):
    plain = player.picture().rgb()
    press(player, key)
    assert (player.picture().rgb() != plain)[340:380, 600:680].any() and not player.closed
