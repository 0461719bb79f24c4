"""Parameters, catalogues and distributions; refusals and notes; hostile XML."""

import re

import numpy as np
import pytest

from gazeway import UserError
from gazeway.scenarios import load_scenario
from gazeway.scenarios.loading import scenario_files
from gazeway.scenarios.openscenario.distributions import ScenarioSource
from gazeway.scenarios.openscenario.values import resolve


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("${-$a * (2 + 1) / 4}", -3),
        ("${round(2.5) + floor(-0.5) + ceil(0.2) + pow($a, 0.5)}", 5),
        ("${-7 % $a}", -3),
        ("${sign(-$a) * max(1, abs(-2e0)) + cos(pi)}", -3),
        ("${not $off and ($off or true)}", True),
        ("${$lane - 01}", -5),
        ("$lane", "-4"),
    ],
)
def test_expressions(text, value):
    assert resolve(text, {"a": 4.0, "off": False, "lane": "-4"}) == value


@pytest.mark.parametrize(
    "text",
    ["${1/0}", "${2**3}", "${a}", "${().x}", "${sqrt(-1)}", "${pow(9, 9e9)}", "$b", "${1", "${" + "-" * 1500 + "}"],
)
def test_bad_expressions_are_refused(text):
    with pytest.raises(UserError):
        resolve(text, {"a": 4.0})


def test_a_setting_reaches_the_parameters_that_follow_from_it(osc):
    path = osc.scenario(
        head=osc.parameters(kph=36.0, v="${$kph / 3.6}"), car=osc.teleport(osc.lane(-1, 150)) + osc.speed("$v")
    )
    loaded = load_scenario(path, settings={"kph": 72, "side_task": "phone"})
    assert (loaded.actors["Car"].speed, loaded.ego.automation, loaded.ego.length) == (20, "manual", 4)
    again = load_scenario(load_scenario(loaded, settings={"trust": 2}), settings={"kph": 18})
    assert (again.actors["Car"].speed, again.ego.side_task, again.driver.trust) == (5, "phone", 2)
    for settings, message in [({"kp": 1}, "Did you mean 'kph'"), ({"kph": "fast"}, "kph cannot be 'fast'")]:
        with pytest.raises(UserError, match=message):
            load_scenario(path, settings=settings)


def test_catalogue_entries_take_their_assignments_and_count_as_inputs(osc, play):
    vehicle = osc.vehicle("long", "$length", osc.parameters(length=5.0))
    maneuver = osc.tag(
        "Maneuver", osc.parameters(to=1.0), osc.event("slow", osc.time(1), osc.speed("$to")), name="slowing"
    )
    catalogue = osc.write(osc.tag("Catalog", vehicle, maneuver, name="things"), name="shelf/any.xosc")

    def reference(entry, name, value):
        assigned = osc.tag("ParameterAssignments/ParameterAssignment", parameterRef=name, value=value)
        return osc.tag("CatalogReference", assigned, catalogName="things", entryName=entry)

    path = osc.scenario(
        head=osc.parameters(length=6.0),
        catalogues=osc.tag("VehicleCatalog/Directory", path=".\\shelf"),
        body=reference("long", "length", "${2 * $length}"),
        group=reference("slowing", "to", 15),
    )
    assert play(path).loc[2, ["length", "speed"]].tolist() == [12, 15]
    assert set(scenario_files(path)) == {path, catalogue, path.with_name("road.xodr")}


def distribution(osc, *content):
    scenario = osc.scenario(head=osc.parameters(a=1.0, b="x", c=0))
    return osc.write(osc.tag("ParameterValueDistribution", osc.tag("ScenarioFile", filepath=scenario.name), *content))


def test_a_distribution_is_a_product_that_settings_narrow(osc):
    steps = osc.tag("DistributionRange", osc.tag("Range", lowerLimit=0.1, upperLimit=0.3), stepWidth=0.1)
    sets = (
        osc.tag(
            "ParameterValueSet",
            *(osc.tag("ParameterAssignment", parameterRef=key, value=value) for key, value in each.items()),
        )
        for each in ({"b": "p", "c": 1}, {"b": "q", "c": 2})
    )
    single = osc.tag("DeterministicSingleParameterDistribution", steps, parameterName="a")
    path = distribution(
        osc,
        osc.tag(
            "Deterministic", single, osc.tag("DeterministicMultiParameterDistribution/ValueSetDistribution", *sets)
        ),
    )
    assert [tuple(each.values()) for each in ScenarioSource(path).combinations({})] == [
        (a, *rest) for a in (0.1, 0.2, 0.3) for rest in (("p", 1), ("q", 2))
    ]
    assert load_scenario(path, settings={"a": 7, "b": "q"}).origin.parameters == {"a": 7, "b": "q", "c": 2}
    with pytest.raises(UserError, match=r"has 3 combinations.*--set a"):
        load_scenario(path, settings={"c": 1})
    path.write_text(path.read_text().replace('stepWidth="0.1"', 'stepWidth="1e-8"'))
    with pytest.raises(UserError, match=r"<DistributionRange> gives the number of values as 2e\+07"):
        load_scenario(path)


def test_a_stochastic_distribution_keeps_to_its_law(osc):
    normal = osc.tag(
        "NormalDistribution", osc.tag("Range", lowerLimit=10, upperLimit=100), expectedValue=10, variance=4
    )
    weighted = osc.tag(
        "ProbabilityDistributionSet", osc.tag("Element", value="p", weight=3), osc.tag("Element", value="q", weight=1)
    )
    laws = (
        osc.tag("StochasticDistribution", law, parameterName=name) for name, law in (("a", normal), ("b", weighted))
    )
    draws = ScenarioSource(distribution(osc, osc.tag("Stochastic", *laws, numberOfTestRuns=2000))).combinations({})
    assert np.mean([each["a"] for each in draws]) == pytest.approx(10 + 2 * np.sqrt(2 / np.pi), abs=0.1)
    assert np.mean([each["b"] == "p" for each in draws]) == pytest.approx(0.75, abs=0.03)


def test_each_whole_number_of_a_uniform_distribution_is_as_likely(osc):
    law = osc.tag("UniformDistribution/Range", lowerLimit=1, upperLimit=3)
    drawn = osc.tag("Stochastic", osc.tag("StochasticDistribution", law, parameterName="c"), numberOfTestRuns=3000)
    draws = [each["c"] for each in ScenarioSource(distribution(osc, drawn)).combinations({})]
    assert np.bincount(draws) / 3000 == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3], abs=0.03)


@pytest.mark.parametrize(
    ("saved", "declared"),
    [
        ("utf-8-sig", "UTF-8"),
        ("utf-16", "UTF-8"),
        ("utf-16-be", "UTF-16"),
        ("utf-8", "UTF-16"),
        ("shift_jis", "Shift_JIS"),
        ("cp1252", "windows-1252"),
    ],
)
def test_a_file_is_read_however_it_was_saved(osc, saved, declared):
    path = osc.scenario()
    text = f'\n<?xml version="1.0" encoding="{declared}"?>\n' + path.read_text().replace(
        'description=""', 'description="5°"'
    )
    path.write_bytes(text.encode(saved))
    assert load_scenario(path).description == "5°"
    path.write_bytes(text.replace('revMajor="1"', 'revMajor="2"').encode(saved))
    with pytest.raises(UserError, match="line 4: <FileHeader>"):
        load_scenario(path)


def test_a_refusal_names_the_element_and_its_line(osc):
    def happening(action, **keys):
        return osc.scenario(osc.event("go", osc.time(1), action), **keys)

    refused = [
        (osc.scenario(car=osc.teleport(osc.lane(1, 500)) + osc.speed(20)), "SpeedAction", "oncoming traffic"),
        (osc.scenario(car=osc.teleport(osc.lane(-2, 102))), "Position", "overlaps Ego"),
        (osc.scenario(car=osc.teleport(osc.lane(-7, 150))), "LanePosition", "needs lane -7"),
        (osc.scenario(car=osc.teleport(osc.lane(-1, 150, ofset=1))), "LanePosition", "attribute ofset"),
        (osc.scenario(car=osc.teleport(osc.lane(-1, 150, osc.tag("Tilt")))), "Tilt", "not supported"),
        (
            osc.scenario(car=osc.teleport(osc.tag("Position/RelativeRoadPosition", entityRef="Car", ds=1, dt=0))),
            "RelativeRoadPosition",
            "depend on itself",
        ),
        (happening(osc.speed(-3)), "AbsoluteTargetSpeed", "Reversing"),
        (happening(osc.lane_change(-1), actor="Ego"), "LaneChangeAction", "would move the ego"),
        (happening(osc.tag("GlobalAction/TrafficAction")), "TrafficAction", "not supported"),
        (
            osc.scenario(stop=osc.state("event", "nothing", "completeState")),
            "StoryboardElementStateCondition",
            "Unknown event",
        ),
    ]
    for path, element, reason in refused:
        with pytest.raises(UserError, match=rf"{path.name}, line \d+: <{element}> .*{reason}") as refusal:
            load_scenario(path)
        line = int(re.search(r"line (\d+)", str(refusal.value))[1])
        assert path.read_text().splitlines()[line - 1].startswith(f"<{element}")


def test_what_has_no_effect_is_listed(osc):
    weather = osc.tag("GlobalAction/EnvironmentAction/Environment/Weather")
    path = osc.scenario(
        osc.event("go", osc.time(1), weather, osc.tag("PrivateAction/AppearanceAction/LightStateAction"))
    )
    listed = re.findall(r"line \d+: <(\w+)> has no effect", " ".join(load_scenario(path).origin.notes))
    assert listed == ["EnvironmentAction", "AppearanceAction"]


def test_the_ego_is_never_guessed(osc):
    path = osc.scenario()
    path.write_text(path.read_text().replace('"Ego"', '"Blue"'))
    with pytest.raises(UserError, match=r"Set ego\.entity to one of: Blue, Car"):
        load_scenario(path)
    assert load_scenario(path, settings={"ego.entity": "Car"}).actors["Blue"].x == -50


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "road.xodr">]><OpenSCENARIO>&x;</OpenSCENARIO>', "DOCTYPE"),
        ('<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><OpenSCENARIO a="&y;"/>', "DOCTYPE"),
        ("<a>" * 100_000, "nested 50 deep"),
        ("<a>" + "<b/>" * 200_001, "200,000 elements"),
        (" " * 20_000_001, "over 20 MB"),
        ('<?xml version="1.0" encoding="nonsense"?>\n<a b="é"/>', "line 2: .* Save it as UTF-8"),
        ("", "not XML"),
    ],
    ids=range(7),
)
def test_hostile_xml_is_refused(tmp_path, content, message):
    (tmp_path / "bad.xosc").write_text(content, encoding="latin-1")
    with pytest.raises(UserError, match=message):
        load_scenario(tmp_path / "bad.xosc")
