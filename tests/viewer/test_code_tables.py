"""The viewer's tables are complete, or follow their enum by themselves."""

from enum import IntEnum

from gazeway.data.alerts import Alert
from gazeway.data.areas import MIRRORS
from gazeway.data.objects import ObjectKind
from gazeway.viewer.drawing import style
from gazeway.viewer.drawing.cockpit import MIRROR_OPTICS
from gazeway.viewer.drawing.field_of_view import MIRROR_FIELDS
from gazeway.viewer.drawing.road_users.appearance import APPEARANCES
from gazeway.viewer.playback.wording import alert_message, alert_name


def test_every_kind_of_road_user_has_an_appearance():
    assert set(APPEARANCES) == set(ObjectKind)


def test_every_mirror_has_optics_and_a_field():
    assert set(MIRROR_OPTICS) == set(MIRROR_FIELDS) == set(MIRRORS)


def test_a_new_monitor_action_is_named_and_coloured_without_an_entry():
    new = IntEnum("Alert", {"SEAT_VIBRATION": len(Alert)}).SEAT_VIBRATION
    assert alert_name(new) == alert_message(new) == "Seat vibration"
    assert style.alert_colour(new) == style.DANGER
