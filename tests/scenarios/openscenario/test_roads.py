"""Road files with more than one plain road: joined roads, and junctions, lanes and bends that cannot be represented."""

import pytest
from pytest import approx

from gazeway import UserError
from gazeway.scenarios import load_scenario


def section(osc, s, widths=(3.5, 3.5, 3.5)):
    lanes = (
        osc.tag("lane", osc.tag("width", sOffset=0, a=a), id=sign * n, type="driving")
        for sign in (1, -1)
        for n, a in enumerate(widths, 1)
    )
    return osc.tag("laneSection", osc.tag("right", *lanes), s=s)


def road(osc, name, x, length, *, y=0, links="", later="", shape="<line/>", bend="", junction=-1):
    plan = osc.tag("planView", osc.tag("geometry", shape, s=0, x=x, y=y, hdg=0, length=length), bend)
    parts = osc.tag("link", links), plan, osc.tag("lanes", section(osc, 0), later)
    return osc.tag("road", *parts, id=name, length=length + 20 * bool(bend), junction=junction)


def link(osc, tag, name, kind="road"):
    return osc.tag(tag, elementType=kind, elementId=name)


def write(osc, *roads):
    (osc.folder / "road.xodr").write_text(osc.tag("OpenDRIVE", *roads))


def on(osc, name, lane, s):
    return osc.teleport(osc.tag("Position/LanePosition", roadId=name, laneId=lane, s=s))


def obstructed(osc, what, s):
    """A road on which `what` lies at `s`."""
    if what == "a junction":
        ahead = road(osc, 1, 0, s, links=link(osc, "successor", 9, "junction"))
        write(osc, ahead, road(osc, 2, s, 0.5, junction=9), road(osc, 3, s, 20, junction=9), '<junction id="9"/>')
    elif what == "a change of the lanes":
        write(osc, road(osc, 1, 0, 2000, later=section(osc, s, [3.5])))
    elif what == "a bend":
        write(
            osc, road(osc, 1, 0, s, bend=osc.tag("geometry", '<arc curvature="0.1"/>', s=s, x=s, y=0, hdg=0, length=20))
        )
    else:
        write(osc, road(osc, 1, 0, s, links=link(osc, "successor", 2)), road(osc, 2, s, 500, y=5))


@pytest.mark.parametrize("what", ["a junction", "a change of the lanes", "a bend", "a road that cannot be joined"])
def test_what_cannot_be_represented_is_refused_only_within_the_action(osc, play, what):
    obstructed(osc, what, 501)
    path = osc.scenario(stop=60)
    assert any(what in note and "400 m ahead" in note for note in load_scenario(path).origin.notes)
    assert play(path).index.max() == approx(20, abs=0.11)
    late = osc.scenario(osc.event("brakes", osc.time(25), osc.speed(0)), stop=60)
    slower = osc.scenario(car=on(osc, 1, -2, 300) + osc.speed(15), stop=60)
    travelled = osc.by_entity("TraveledDistanceCondition", value=390)
    far = osc.scenario(osc.event("brakes", travelled, osc.speed(0)), stop=60)
    for path in (late, slower, far):
        with pytest.raises(UserError, match=rf"<LogicFile> has {what}.*road.xodr, line \d+.* the action takes"):
            load_scenario(path)
        assert load_scenario(path, settings={"duration": 19}).duration == 19


def test_no_position_lies_in_a_junction_or_beyond_a_change_of_its_lane(osc):
    obstructed(osc, "a junction", 501)
    with pytest.raises(UserError, match="is in a junction"):
        load_scenario(osc.scenario(ego=on(osc, 3, -1, 1)))
    with pytest.raises(UserError, match="just before a junction"):
        load_scenario(osc.scenario(ego=on(osc, 1, -1, 490)))
    with pytest.raises(UserError, match=r"is on road 3.* a junction"):
        load_scenario(osc.scenario(car=on(osc, 3, -1, 1)))
    write(osc, road(osc, 1, 0, 2000, later=section(osc, 50, [3, 3]) + section(osc, 1500)))
    assert load_scenario(osc.scenario()).road.lane_width == 3
    for s, side in ((20, "behind"), (1600, "ahead")):
        with pytest.raises(UserError, match=f"a change of the lanes.* a position {side}"):
            load_scenario(osc.scenario(car=on(osc, 1, -1, s)))


@pytest.mark.parametrize(("ego", "car"), [((1, -2, 150), (2, -2, 50)), ((2, 2, 50), (1, 2, 150))])
def test_roads_that_continue_one_another_are_joined(osc, play, ego, car):
    write(
        osc,
        road(osc, 1, 0, 200, links=link(osc, "successor", 2)),
        road(osc, 2, 200, 200, links=link(osc, "predecessor", 1)),
    )
    track = play(osc.scenario(ego=on(osc, *ego) + osc.speed(20), car=on(osc, *car) + osc.speed(10)))
    assert (track["x"][5], track.index.max()) == approx((50, 9.6), abs=0.11)  # to the crash, on the other road


def test_a_world_position_finds_the_road_whose_lanes_hold_it(osc):
    unreadable = road(osc, 3, 0, 500, y=300, shape="<poly3/>")
    write(
        osc,
        unreadable,
        road(osc, 2, 0, 500, y=-28).replace('a="3.5"', 'a="3"'),
        road(osc, 1, 0, 500).replace('a="3.5"', 'a="6"'),
    )
    ego = osc.teleport(osc.tag("Position/WorldPosition", x=100, y=-15)) + osc.speed(20)
    loaded = load_scenario(osc.scenario(ego=ego))
    assert (loaded.road.lane_width, loaded.ego.lane, loaded.actors["Car"].x) == (6, 0, 50)
