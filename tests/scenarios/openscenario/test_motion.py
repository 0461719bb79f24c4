"""Positions, actions and roads, each against the standard's geometry worked out by hand."""

import math

import pytest
from pytest import approx

from gazeway.scenarios import load_scenario

SWAY = 0.08  # m by which a passive ego strays


def place_of(path):
    car = load_scenario(path).actors["Car"]
    ego = load_scenario(path).ego
    return car.x, 3.5 * (car.lane - ego.lane) + car.offset - ego.offset


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("LanePosition", {"roadId": 1, "laneId": -1, "s": 130, "offset": -0.5}),
        ("RoadPosition", {"roadId": 1, "s": 130, "t": -2.25}),
        ("WorldPosition", {"x": 2.25, "y": 130, "h": math.pi / 2}),
        ("RelativeLanePosition", {"entityRef": "Ego", "dLane": 1, "ds": 30, "offset": -0.5}),
        ("RelativeLanePosition", {"entityRef": "Ego", "dLane": 0, "dsLane": 30, "offset": 3}),
        ("RelativeRoadPosition", {"entityRef": "Ego", "ds": 30, "dt": 3}),
        ("RelativeObjectPosition", {"entityRef": "Ego", "dx": 30, "dy": 3}),
        ("RelativeWorldPosition", {"entityRef": "Ego", "dx": -3, "dy": 30}),
    ],
)
def test_every_kind_of_position_finds_the_same_place_at_the_start_and_later(osc, play, name, keys):
    osc.road(hdg=math.pi / 2)
    teleport = osc.teleport(osc.tag(f"Position/{name}", **keys))
    assert place_of(osc.scenario(car=teleport)) == approx((30, 3))
    later = play(osc.scenario(osc.event("jump", osc.time(1), teleport)))
    assert later.loc[2, ["x", "y"]].tolist() == approx([30 if "Relative" in name else 10, 3], abs=SWAY)


@pytest.mark.parametrize(
    ("rule", "lane", "forward", "side"),
    [("RHT", -2, 1, "right"), ("RHT", 2, -1, "right"), ("LHT", 2, 1, "left"), ("LHT", -2, -1, "left")],
)
def test_both_directions_and_both_rules_of_the_road(osc, play, rule, lane, forward, side):
    osc.road('<arc curvature="0.0001"/>', rule=rule)
    ego = osc.teleport(osc.lane(lane, 1000)) + osc.speed(20)
    car = osc.teleport(osc.lane(lane, 1000 + 40 * forward)) + osc.speed(20)
    path = osc.scenario(osc.event("out", osc.time(1), osc.lane_change(1, entityRef="Ego")), ego=ego, car=car)
    road = load_scenario(path).road
    assert (road.side, road.lanes, road.bends[0].curvature) == (side, 3, forward * 0.0001)
    assert play(path).loc[6, ["x", "y"]].tolist() == approx([40, 3.5], abs=0.15)  # to the ego's left


def test_the_ego_can_start_on_a_route_and_with_an_offset(osc):
    waypoints = (osc.tag("Waypoint", osc.lane(-2, s), routeStrategy="shortest") for s in (30, 900))
    on_route = osc.tag(
        "Position/RoutePosition",
        osc.tag("RouteRef/Route", *waypoints, name="route", closed=False),
        osc.tag("InRoutePosition/FromLaneCoordinates", pathS=80, laneId=-2),
    )
    offset = osc.tag(
        "PrivateAction/LateralAction/LaneOffsetAction",
        osc.tag("LaneOffsetActionDynamics", dynamicsShape="step"),
        osc.tag("LaneOffsetTarget/AbsoluteTargetLaneOffset", value=0.5),
        continuous=False,
    )
    assert place_of(osc.scenario(ego=osc.teleport(on_route) + offset + osc.speed(20))) == approx((40, 3))


def test_unequal_lanes_keep_their_positions(osc, play):
    osc.road(widths=(4.5, 3.5, 3))
    path = osc.scenario(osc.event("over", osc.time(1), osc.lane_change(-1, entityRef="Ego")))
    assert play(path)["y"][[0.5, 6]].tolist() == approx([4, -3.25], abs=SWAY)
    assert any("unequal width" in note for note in load_scenario(path).origin.notes)


def test_a_bend_is_measured_on_the_reference_line_and_a_gap_in_the_entitys_frame(osc, play):
    osc.road('<arc curvature="0.004"/>', length=1000)
    radius = 250 + 5.25
    car = osc.teleport(osc.lane(-2, 200)) + osc.distance(distance=60, freespace=False)
    assert place_of(osc.scenario(car=car))[0] == approx(250 * math.asin(60 / radius), abs=0.01)
    inside = play(osc.scenario())["x"][10]
    assert inside == approx(50 + 200 * 250 * (1 / (radius - 3.5) - 1 / radius), abs=0.05)


def test_a_cubic_curve_gives_its_curvature(osc):
    osc.road(
        '<paramPoly3 aU="0" bU="1" cU="0" dU="0" aV="0" bV="0" cV="0.0001" dV="0" pRange="arcLength"/>', length=400
    )
    bends = load_scenario(osc.scenario()).road.bends
    assert [bends[0].curvature, bends[-1].end_curvature] == approx([0.0002, 0.0002 / (1 + 0.08**2) ** 1.5], rel=1e-3)


@pytest.mark.parametrize(
    ("dynamics", "seconds"),
    [
        (("linear", "rate", 2), 5),
        (("cubic", "rate", 3), 5),
        (("sinusoidal", "time", 6), 6),
        (("linear", "distance", 60), 4),
        (("linear", "time", 0.5), 1.25),
    ],
)
def test_a_speed_action_takes_the_time_of_its_dynamics_or_of_the_vehicles_limit(osc, play, dynamics, seconds):
    speed = play(osc.scenario(osc.event("slow", osc.time(1), osc.speed(10, *dynamics))))["speed"]
    assert speed[speed < 10.0001].index[0] == approx(1 + seconds, abs=0.06)


def test_a_continuous_relative_speed_follows_the_ego(osc, play):
    ego = osc.teleport(osc.lane(-2, 100)) + osc.speed(10) + osc.speed(30, "linear", "rate", 2)
    car = osc.teleport(osc.lane(-1, 150)) + osc.speed(
        1.5, entityRef="Ego", speedTargetValueType="factor", continuous=True
    )
    assert play(osc.scenario(ego=ego, car=car))["speed"][[0.1, 5.1, 12]].tolist() == approx([15, 30, 45], abs=0.05)


def test_a_shaped_continuous_speed_follows_once_it_has_arrived(osc, play):
    ego = osc.teleport(osc.lane(-2, 100)) + osc.speed(10) + osc.speed(30, "linear", "rate", 1)
    follows = osc.speed(2, "cubic", "time", 4, entityRef="Ego", speedTargetValueType="delta", continuous=True)
    speed = play(osc.scenario(osc.event("go", osc.time(2), follows), ego=ego))["speed"]
    assert speed[[4, 6, 10.1]].tolist() == approx([17, 14, 22], abs=0.05)


def test_a_speed_profile_joins_its_entries(osc, play):
    entries = (osc.tag("SpeedProfileEntry", time=time, speed=speed) for time, speed in [(0, 24), (2, 20), (4, 28)])
    profile = osc.tag("PrivateAction/LongitudinalAction/SpeedProfileAction", *entries, followingMode="position")
    assert play(osc.scenario(osc.event("go", osc.time(1), profile)))["speed"][[2, 3, 5, 9]].tolist() == approx(
        [22, 20, 24, 28], abs=0.01
    )


def test_a_distance_action_jumps_holds_or_springs(osc, play):
    car = osc.teleport(osc.lane(-1, 150)) + osc.speed(25)
    behind = osc.distance(timeGap=1, displacement="trailingReferencedEntity")
    assert play(osc.scenario(osc.event("go", osc.time(1), behind), car=car)).loc[9, ["x", "speed"]].tolist() == approx(
        [-24, 20], abs=0.01
    )
    limited = osc.distance(
        osc.tag("DynamicConstraints", maxAcceleration=2, maxDeceleration=3, maxSpeed=30), distance=30, continuous=True
    )
    track = play(osc.scenario(osc.event("go", osc.time(1), limited), car=car, stop=20))
    assert track["x"][20] == approx(34, abs=0.05)
    assert track["speed"].diff().dropna().between(-0.3001, 0.2001).all()


def test_a_lateral_distance_is_between_the_boxes(osc, play):
    keys = {"entityRef": "Ego", "freespace": True, "continuous": False, "distance": 0.5}
    action = osc.tag(
        "PrivateAction/LateralAction/LateralDistanceAction", displacement="rightToReferencedEntity", **keys
    )
    assert play(osc.scenario(osc.event("go", osc.time(1), action)))["y"][2] == approx(-2.5, abs=SWAY)


def test_a_trajectory_passes_its_vertices_on_time(osc, play):
    vertices = [
        (0, osc.lane(-1, 200)),
        (2.03, osc.lane(-1, 250)),
        (4.5, osc.lane(-3, 300)),
        (7, osc.lane(-3, 330, offset=1)),
    ]
    track = play(osc.scenario(osc.event("go", osc.time(1), osc.trajectory(*vertices))))
    assert track["x"][[5.5, 8]].tolist() == approx([300 - 210, 330 - 260], abs=0.05)
    assert track["y"][[3, 5.5, 8]].tolist() == approx([3.5, -3.5, -2.5], abs=SWAY)


def test_a_trajectory_at_the_start_also_places_the_entity(osc, play):
    track = play(osc.scenario(car=osc.trajectory((0, osc.lane(-1, 200)), (4, osc.lane(-1, 260)))))
    assert track["x"][[2, 6]].tolist() == approx([90, 70], abs=0.05)


def test_a_trajectory_without_times_is_driven_at_the_entitys_speed(osc, play):
    def ahead(ds, lanes):
        return 0, osc.tag("Position/RelativeLanePosition", entityRef="Car", dLane=lanes, ds=ds)

    track = play(
        osc.scenario(
            osc.event("go", osc.time(1), osc.trajectory(ahead(0, 0), ahead(40, 0), ahead(120, -2), timed=False))
        )
    )
    assert track["y"][[3, 5, 8]].tolist() == approx([3.5, 0, -3.5], abs=0.1)


def test_an_entity_comes_and_goes(osc, play):
    add, delete = (
        osc.tag("GlobalAction/EntityAction", action, entityRef="Car")
        for action in (osc.tag("AddEntityAction", osc.lane(-1, 300)), osc.tag("DeleteEntityAction"))
    )
    track = play(
        osc.scenario(osc.event("comes", osc.time(2), add, osc.speed(5)), osc.event("goes", osc.time(4), delete), car="")
    )
    assert (track.index.min(), track.index.max(), track["x"][3]) == approx((2.1, 4, 145), abs=0.01)


def test_a_standing_box_at_an_angle_takes_up_its_true_room(osc):
    across = osc.lane(-2, 200, osc.tag("Orientation", type="relative", h=math.pi / 2))
    car = load_scenario(osc.scenario(car=osc.teleport(across))).actors["Car"]
    assert (car.length, car.width, car.x, car.offset) == approx((2, 4, 99, 1))


@pytest.mark.parametrize(
    ("lane", "s", "speed", "action", "start"),
    [
        (-2, 140, 20, "brakes", 3),
        (-1, 170, 10, "cuts in", 3),
        (-2, 364, 0, None, 5),
        (-1, 170, 10, None, None),
        (-2, 140, 20, None, None),
    ],
)
def test_the_hazard_starts_when_a_collision_course_does(osc, play, lane, s, speed, action, start):
    actions = {"brakes": osc.speed(0, "linear", "rate", 4), "cuts in": osc.lane_change(-2)}
    events = [osc.event("go", osc.time(3), actions[action])] if action else []
    track = play(osc.scenario(*events, car=osc.teleport(osc.lane(lane, s)) + osc.speed(speed)))
    assert track.attrs.get("hazard") == (start and [approx(start, abs=0.11)])
