"""When things happen: conditions, edges, delays, states and priorities."""

import pytest
from pytest import approx


def fires(osc, play, when, *others, **keys):
    """The times of an event that does next to nothing."""
    mark = osc.tag("GlobalAction/EntityAction", osc.tag("DeleteEntityAction"), entityRef="Car")
    return play(osc.scenario(*others, osc.event("mark", when, mark), **keys)).attrs.get("mark", [None])[0]


def test_conditions_on_entities(osc, play):
    """The car starts 100 m ahead in the next lane, and is 10 m/s slower."""
    ours = {"entityRef": "Car", "rule": "<", "relativeDistanceType": "longitudinal"}
    place = osc.lane(-2, 200.9)

    def clear(low, high, edge):
        lanes = osc.tag("RelativeLaneRange", **{"from": low, "to": high})
        keys = {"distanceForward": 20, "distanceBackward": 10, "freeSpace": True, "oppositeLanes": False}
        return osc.by_entity("RelativeClearanceCondition", lanes, edge=edge, **keys)

    expected = [
        (osc.by_entity("RelativeDistanceCondition", freespace=False, value=60, **ours), 4),
        (osc.by_entity("RelativeDistanceCondition", freespace=True, value=60, **ours), 3.6),
        (
            osc.by_entity(
                "RelativeDistanceCondition",
                entityRef="Car",
                rule="<",
                relativeDistanceType="euclidianDistance",
                freespace=False,
                value=12.5,
            ),
            8.8,
        ),
        (osc.by_entity("RelativeDistanceCondition", freespace=True, value=0, **ours), None),
        (osc.by_entity("TimeHeadwayCondition", freespace=True, value=2, **ours), 5.6),
        (osc.by_entity("TimeHeadwayCondition", who="Car", freespace=True, value=1, **ours | {"entityRef": "Ego"}), 10),
        (
            osc.by_entity(
                "TimeToCollisionCondition",
                osc.tag("TimeToCollisionConditionTarget/EntityRef", entityRef="Car"),
                rule="<",
                relativeDistanceType="longitudinal",
                freespace=True,
                value=3,
            ),
            6.6,
        ),
        (osc.by_entity("ReachPositionCondition", place, tolerance=0.2), 5),  # less than a step's travel
        (osc.by_entity("ReachPositionCondition", osc.lane(-3, 200), tolerance=2), None),
        (osc.by_entity("DistanceCondition", place, rule="<", freespace=True, value=17.9), 4),
        (clear(1, 1, edge="falling"), 7.6),
        (clear(1, 1, edge="rising"), 11.4),
        (clear(-1, 0, edge="falling"), None),
        (osc.by_entity("TraveledDistanceCondition", who="Car", value=45), 4.5),
        (osc.by_entity("RelativeSpeedCondition", entityRef="Car", rule=">=", value=10), 0),
        (osc.by_entity("RelativeSpeedCondition", entityRef="Car", rule=">", value=10), None),
    ]
    car = osc.teleport(osc.lane(-1, 200)) + osc.speed(10)
    assert [fires(osc, play, when, car=car) for when, _ in expected] == [time for _, time in expected]


def test_edges_delays_and_states(osc, play):
    """The car brakes from 2 s, and stands at 7 s."""
    brakes = osc.event("brakes", osc.time(2), osc.speed(0, "linear", "rate", 4))
    fast = {"who": "Car", "rule": ">", "value": 10.2}
    expected = [
        (osc.time(0, ">", edge="rising"), 0),
        (osc.time(0, edge="rising"), None),
        (osc.time(3.3, "=="), 3.3),
        (osc.time(1, delay=2.5), 3.5),
        (osc.by_entity("SpeedCondition", edge="rising", **fast), None),
        (osc.by_entity("SpeedCondition", edge="falling", delay=1, **fast), 5.5),
        (osc.by_entity("SpeedCondition", delay=3, **fast) + osc.time(7), 7),
        (osc.by_entity("SpeedCondition", delay=3, **fast) + osc.time(8), None),
        (osc.by_entity("StandStillCondition", who="Car", duration=1.5), 8.5),
        (osc.by_entity("AccelerationCondition", who="Car", rule="<", value=-3, direction="longitudinal"), 2.1),
        (osc.state("event", "brakes", "startTransition"), 2),
        (osc.state("event", "brakes", "runningState", edge="falling"), 7),
        (osc.state("event", "brakes", "standbyState", edge="falling"), 2),
        (osc.state("action", "story::brakes::brakes0", "endTransition", delay=1), 8),
        (osc.state("event", "brakes", "stopTransition"), None),
    ]
    assert [fires(osc, play, when, brakes) for when, _ in expected] == [time for _, time in expected]


@pytest.mark.parametrize(("priority", "y", "speed"), [("parallel", -3.5, 10), ("override", 0, 10), ("skip", -3.5, 20)])
def test_priorities(osc, play, priority, y, speed):
    moment = osc.time(3, edge="rising")
    events = (
        osc.event("over", osc.time(1), osc.lane_change(-3)),
        osc.event("slow", moment, osc.speed(10), priority=priority),
    )
    track = play(osc.scenario(*events, car=osc.teleport(osc.lane(-1, 250)) + osc.speed(20)))
    assert track.loc[8, ["y", "speed"]].tolist() == approx([y, speed], abs=0.08)


def test_a_replaced_action_stops_and_does_not_end(osc, play):
    events = (
        osc.event("slow", osc.time(1), osc.speed(0, "linear", "rate", 1)),
        osc.event("fast", osc.time(3), osc.speed(25)),
    )
    times = [
        fires(osc, play, osc.state("action", "slow0", state), *events) for state in ("stopTransition", "endTransition")
    ]
    assert times == [approx(3, abs=0.11), None]


def test_an_act_gates_its_events_and_its_stop_halts_them(osc, play):
    act = osc.tag("StartTrigger/ConditionGroup", osc.time(2)) + osc.tag("StopTrigger/ConditionGroup", osc.time(6))
    events = (
        osc.event("slow", osc.time(0, delay=1), osc.speed(0, "linear", "rate", 2)),
        osc.event("late", osc.time(7), osc.speed(30)),
    )
    assert play(osc.scenario(*events, act=act))["speed"][[3, 6, 12]].tolist() == approx([20, 14, 14], abs=0.01)


def test_an_event_repeats_and_counts_in_a_variable(osc, play):
    head = osc.tag("VariableDeclarations/VariableDeclaration", name="runs", variableType="int", value=0)
    count = osc.tag("GlobalAction/VariableAction", osc.tag("ModifyAction/Rule/AddValue", value=1), variableRef="runs")
    slower = osc.speed(-2, "linear", "time", 2, entityRef="Car", speedTargetValueType="delta", continuous=False)
    stop = osc.by_value("VariableCondition", variableRef="runs", rule="equalTo", value=3, delay=5)
    track = play(
        osc.scenario(osc.event("again", osc.time(1), slower, count, maximumExecutionCount=3), head=head, stop=stop)
    )
    assert track.attrs["again"] == [1, 3, 5]
    assert (track.index[-1], track["speed"].iloc[-1]) == approx((10.1, 14), abs=0.01)


def test_the_end_of_a_story_can_stop_the_trial(osc, play):
    path = osc.scenario(
        osc.event("over", osc.time(1), osc.lane_change(-3)), stop=osc.state("story", "story", "completeState")
    )
    assert play(path).index[-1] == 5.1


def test_a_part_that_a_parameter_switches_off_may_hold_anything(osc, play):
    act = osc.tag(
        "StartTrigger/ConditionGroup", osc.by_value("ParameterCondition", parameterRef="on", rule="equalTo", value=True)
    )
    path = osc.scenario(
        osc.event("odd", osc.time(1), osc.tag("PrivateAction/SynchronizeAction")),
        act=act,
        head=osc.parameters(on=False),
    )
    assert "odd" not in play(path).attrs
    with pytest.raises(ValueError, match="<SynchronizeAction> is not supported"):
        play(path, on=True)
