"""A <ParameterValueDistribution>: the sets of parameter values with which its scenario is to run."""

import math
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.scenarios.openscenario import values
from gazeway.scenarios.openscenario.nodes import FileReading, Node
from gazeway.scenarios.openscenario.values import Scalar

Assignment: TypeAlias = dict[str, Scalar]

MAX_COMBINATIONS = 100_000
MAX_VALUES = 2_000_000  # in all combinations together


class ScenarioSource:
    """A file that a user names: a scenario, or a distribution over one."""

    def __init__(self, path: Path) -> None:
        self.reading = FileReading()
        root = self._open(path)
        self.distribution = root.optional("ParameterValueDistribution")
        self.scenario = root
        if self.distribution:
            named = self.distribution.child("ScenarioFile")
            if not named.path("filepath").is_file():
                raise named.refusal(f"names {named.path('filepath')}, and there is no such file.")
            self.scenario = self._open(named.path("filepath"))
        if catalogue := self.scenario.optional("Catalog", "ParameterValueDistribution"):
            raise catalogue.refusal("is not a scenario. Name the file that holds the <Storyboard>.")
        declarations = self.scenario.listed("ParameterDeclarations", "ParameterDeclaration")
        self.types = {each.declared_name: each.word("parameterType", values.TYPES) for each in declarations}

    def _open(self, path: Path) -> Node:
        root = self.reading.open(path, "OpenSCENARIO")
        self.reading.roots[root.element] = None
        header = root.child("FileHeader")
        if header.whole("revMajor") != 1:
            raise header.refusal("is not of OpenSCENARIO XML 1.")
        header.ignore()
        return root

    def combinations(self, fixed: Mapping[str, Any]) -> list[Assignment]:
        """Its sets of values, less the parameters that are `fixed`. A plain scenario has one, which is empty."""
        if self.distribution is None:
            return [{}]
        definition = self.distribution.child("Deterministic", "Stochastic")
        if definition.tag == "Stochastic":
            axes = [self._drawn(definition)]
        else:
            kinds = ("DeterministicSingleParameterDistribution", "DeterministicMultiParameterDistribution")
            axes = []
            for node in definition.children(*kinds):
                axes.append(self._axis(node))
                node.within("the number of values", sum(map(len, axes)), 0, MAX_COMBINATIONS)
        names = [name for axis in axes for name in {name for each in axis for name in each}]
        if len(set(names)) < len(names):
            raise definition.refusal(f"varies {max(names, key=names.count)} twice.")
        if definition.tag == "Stochastic":  # a value that is drawn again counts again, or the weights would be lost
            draws = [{name: value for name, value in each.items() if name not in fixed} for each in axes[0]]
            axes = [draws if any(each != draws[0] for each in draws) else draws[:1]]
        else:
            axes = [self._without(axis, fixed) for axis in axes]
        count = math.prod(map(len, axes))
        if count > MAX_COMBINATIONS or count * len(names) > MAX_VALUES:
            raise definition.refusal(
                f"has too many combinations: the limits are {MAX_COMBINATIONS:,}, and {MAX_VALUES:,} values in all. "
                "Fix some parameters with --set."
            )
        self.reading.check_read(self.distribution.element)
        return [{name: value for part in parts for name, value in part.items()} for parts in product(*axes)]

    def _without(self, axis: list[Assignment], fixed: Mapping[str, Any]) -> list[Assignment]:
        """Values that go together stay together: where some sets have a fixed value, only those are kept."""
        for name in fixed.keys() & {name for each in axis for name in each}:
            wanted = fixed[name]
            axis = [each for each in axis if str(each.get(name)) == str(wanted) or each.get(name) == wanted] or axis
        kept = [{name: value for name, value in each.items() if name not in fixed} for each in axis]
        return list({tuple(sorted(each.items())): each for each in kept}.values())

    def _name(self, node: Node, attribute: str) -> str:
        node.skip(attribute)
        name = node.element.attributes.get(attribute, "").removeprefix("$")
        if name not in self.types:
            raise node.refusal(f"varies {name!r:.60}, which {self.scenario.element.file.name} does not declare.")
        return name

    def _value(self, node: Node, name: str) -> Scalar:
        return node.read("value", lambda value: values.as_type(value, self.types[name]))

    def _numbers(self, node: Node, name: str, numbers: Array) -> list[Scalar]:
        try:
            return [values.as_type(float(f"{number:.12g}"), self.types[name]) for number in numbers]
        except UserError as error:
            raise node.refusal(f"gives a value that {name} cannot have: {error}") from None

    def _axis(self, node: Node) -> list[Assignment]:
        if node.tag == "DeterministicMultiParameterDistribution":
            sets = node.child("ValueSetDistribution")
            sets.child("ParameterValueSet")
            return [
                {
                    (name := self._name(each, "parameterRef")): self._value(each, name)
                    for each in one.children("ParameterAssignment")
                }
                for one in sets.children("ParameterValueSet")
            ]
        name = self._name(node, "parameterName")
        kind = node.child("DistributionSet", "DistributionRange")
        if kind.tag == "DistributionSet":
            kind.child("Element")
            return [{name: self._value(each, name)} for each in kind.children("Element")]
        low, high = _ends(kind.child("Range"))
        width = kind.number("stepWidth", low=1e-9)
        count = kind.within("the number of values", math.floor((high - low) / width + 1e-9) + 1, 1, MAX_COMBINATIONS)
        return [{name: value} for value in self._numbers(kind, name, np.round(low + width * np.arange(count), 12))]

    def _drawn(self, stochastic: Node) -> list[Assignment]:
        """The file's `randomSeed` decides the draws, or else 0 does."""
        nodes = stochastic.children("StochasticDistribution")
        most = min(MAX_COMBINATIONS, MAX_VALUES // max(len(nodes), 1))
        runs = stochastic.within("numberOfTestRuns", stochastic.whole("numberOfTestRuns"), 1, most)
        random = np.random.default_rng(round(abs(stochastic.number("randomSeed", 0.0))))
        columns: dict[str, list[Scalar]] = {}
        for node in nodes:
            name = self._name(node, "parameterName")
            if name in columns:
                raise node.refusal(f"varies {name} twice.")
            kind = node.only()
            if kind.tag == "ProbabilityDistributionSet":
                columns[name] = [self._value(each, name) for each in _by_weight(kind, "Element", runs, random)]
            else:
                is_whole = self.types[name] not in ("double", "string")
                numbers = _draw(kind, runs, random, is_whole)
                columns[name] = self._numbers(kind, name, np.round(numbers) if is_whole else numbers)
                for each in kind.children("Bin"):
                    _ends(each.child("Range"))
            for each in kind.children("Element"):
                self._value(each, name)
        return [{name: column[run] for name, column in columns.items()} for run in range(runs)]


def _ends(limits: Node) -> tuple[float, float]:
    low = limits.number("lowerLimit")
    return low, limits.number("upperLimit", low=low)


def _by_weight(node: Node, tag: str, runs: int, random: np.random.Generator) -> list[Node]:
    options = node.children(tag)
    weights = np.array([each.number("weight", low=0) for each in options])
    if not weights.sum() > 0:
        raise node.refusal(f"needs an <{tag}> with a weight.")
    return [options[index] for index in random.choice(len(options), runs, p=weights / weights.sum())]


def _draw(node: Node, runs: int, random: np.random.Generator, is_whole: bool) -> Array:
    from scipy import stats  # slow to import

    if node.tag == "UniformDistribution":
        low, high = _ends(node.child("Range"))
        if is_whole and math.ceil(low) <= high:  # rounding would give each end half its share
            return random.integers(math.ceil(low), math.floor(high), runs, endpoint=True)
        return random.uniform(low, high, runs)
    if node.tag == "Histogram":
        ends = {each.element: _ends(each.child("Range")) for each in node.children("Bin")}
        lows, highs = np.transpose([ends[each.element] for each in _by_weight(node, "Bin", runs, random)])
        return random.uniform(lows, highs, runs)
    if node.tag == "PoissonDistribution":
        law = stats.poisson(node.number("expectedValue", low=0, high=1e6))
    elif node.tag == "NormalDistribution":
        law = stats.norm(node.number("expectedValue"), math.sqrt(node.number("variance", low=1e-12)))
    else:
        raise node.unsupported()
    low, high = _ends(limits) if (limits := node.optional("Range")) else (-math.inf, math.inf)
    shares = law.cdf([low - 1e-9, high])
    if not shares[0] < shares[1]:
        raise node.refusal("has a <Range> that holds none of its values.")
    return np.clip(law.ppf(random.uniform(shares[0], shares[1], runs)), low, high)
