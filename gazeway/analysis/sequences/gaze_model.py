"""A gaze model: an HMM over gaze areas for each behaviour, and slow switching between the behaviours."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from gazeway.analysis.sequences.probabilities import probabilities
from gazeway.core.errors import UserError, check_choice
from gazeway.core.records import Array
from gazeway.data.areas import GAZE_AREAS

FORMAT = "gazeway-gaze-model"
FORMAT_VERSION = 1
_LONG_RUN_DISCOUNT = 1e-9  # a step
_LEAST_PERSISTENCE = 1e-3  # of a behaviour over a window
_LEAST_WEIGHT = 1e-12


@runtime_checkable
class CategoricalHMM(Protocol):
    """What is read of a fitted `hmmlearn.hmm.CategoricalHMM`."""

    @property
    def startprob_(self) -> Array: ...

    @property
    def transmat_(self) -> Array: ...

    @property
    def emissionprob_(self) -> Array: ...


@dataclass(frozen=True, eq=False)
class Behaviour:
    """One way of looking around, as an HMM with K hidden states."""

    name: str
    share: float  # of all time
    start: Array  # [K]
    transition: Array  # [K, K], per step
    emission: Array  # [K, areas]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise UserError(f"A behaviour's name is {self.name!r}. Give it as text, such as 'texting'.")
        states = len(self.start)
        for key, shape in {"start": (states,), "transition": (states, states), "emission": (states, None)}.items():
            object.__setattr__(self, key, probabilities(f"{key} of {self.name!r}", getattr(self, key), shape))

    def area_shares(self) -> Array:
        """The long-run share of time in each area."""
        return long_run(self.start, self.transition) @ self.emission


class FlatModel(NamedTuple):
    """All behaviours as one HMM with S states."""

    start: Array  # [behaviours, S]
    transition: Array  # [S, S]
    emission: Array  # [S, areas]
    behaviour_of_state: Array  # [S]


@dataclass(frozen=True, eq=False)
class GazeModel:
    """Where a simulated driver looks.

    Parameters
    ----------
    areas
        The gaze areas, in the order of the columns of each `emission`.
    rate
        Steps a second.
    behaviours
        In order from least to most time on the road.
    switching
        [from, to], the probability of each behaviour after `window` seconds. Without it, a behaviour lasts.
    window
        Seconds.
    notes
        Where the model comes from, and whom to credit.
    """

    areas: tuple[str, ...]
    rate: float
    behaviours: tuple[Behaviour, ...]
    switching: Array = None  # type: ignore[assignment]
    window: float = 30.0
    notes: str = ""

    def __post_init__(self) -> None:
        for area in self.areas:
            check_choice("gaze area", area, GAZE_AREAS)
        if not isinstance(self.notes, str):
            raise UserError(f"notes is {self.notes!r}. Give text.")
        count = len(self.behaviours)
        if len(set(self.areas)) < len(self.areas) or len(set(self.names)) < count:
            raise UserError("Name each area and each behaviour once.")
        numbers = isinstance(self.rate, Real) and isinstance(self.window, Real)
        if not (numbers and 0 < self.rate < np.inf and 1 / self.rate <= self.window < np.inf):
            raise UserError(
                "rate must be a number above 0 Hz, and window a number of seconds that lasts at least one step."
            )
        probabilities("share of the behaviours", [each.share for each in self.behaviours], (count,))
        for each in self.behaviours:
            probabilities(f"emission of {each.name!r}", each.emission, (len(each.start), len(self.areas)))
        switching = np.eye(count) if self.switching is None else self.switching
        object.__setattr__(self, "switching", probabilities("switching", switching, (count, count)))
        object.__setattr__(self, "areas", tuple(self.areas))
        object.__setattr__(self, "behaviours", tuple(self.behaviours))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.behaviours]

    @property
    def shares(self) -> Array:
        shares = np.array([each.share for each in self.behaviours])
        return shares / shares.sum()

    def flatten(self) -> FlatModel:
        """The whole model as one HMM. At each step the behaviour may switch, and then takes its own transition."""
        owner = np.repeat(np.arange(len(self.behaviours)), [len(each.start) for each in self.behaviours])
        start = np.zeros((len(self.behaviours), len(owner)))
        within = np.zeros((len(owner), len(owner)))
        for index, each in enumerate(self.behaviours):
            start[index, owner == index] = each.start
            within[np.ix_(owner == index, owner == index)] = each.transition
        emission = np.vstack([each.emission for each in self.behaviours])
        return FlatModel(start, self.state_switching() @ within, emission, owner)

    def as_hmm(self) -> tuple[Array, Array, Array]:
        """The start, transition and emission of the flat model, with the first behaviour drawn by its share."""
        starts, transition, emission, _ = self.flatten()
        return self.shares @ starts, transition, emission

    def state_switching(self) -> Array:
        """[S, S]: the switches of one step. A switch leads to a state of the same area, so the glance goes on."""
        owner = np.repeat(np.arange(len(self.behaviours)), [len(each.start) for each in self.behaviours])
        area = np.concatenate([each.emission.argmax(axis=1) for each in self.behaviours])
        weight = np.concatenate([long_run(each.start, each.transition) for each in self.behaviours])
        same_area = area[:, None] == area
        same_owner = owner[:, None] == owner
        landing = weight / np.maximum((same_area & same_owner) @ weight, _LEAST_WEIGHT)
        per_step = rescale_switching(self.switching, 1 / (self.window * self.rate))
        switches = per_step[np.ix_(owner, owner)] * landing * (same_area & ~same_owner)
        return switches + np.diag(np.maximum(1 - switches.sum(axis=1), 0))

    def save(self, path: str | Path) -> Path:
        """Write the model as a JSON file. It replaces a gaze model of that name, and no other kind of file."""
        from gazeway.core.output import Output  # simulating with a model needs no Arrow

        path = Path(path)
        replaceable = path.is_file() and f'"{FORMAT}"'.encode() in path.read_bytes()
        Output.files([path], overwrite=replaceable).write({path.name: self.as_json()})
        return path

    def as_json(self) -> str:
        behaviours = [
            {"name": each.name, "share": _rounded(each.share)}
            | {key: _rounded(getattr(each, key)) for key in ("start", "transition", "emission")}
            for each in self.behaviours
        ]
        content = {"format": FORMAT, "format_version": FORMAT_VERSION, "notes": self.notes, "areas": self.areas}
        content |= {"rate": self.rate, "window": self.window, "switching": _rounded(self.switching)}
        text = json.dumps(content | {"behaviours": behaviours}, indent=2, ensure_ascii=False)
        return re.sub(r"\[\n[\s\d.,e+-]+\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"

    @classmethod
    def load(cls, path: str | Path) -> "GazeModel":
        remedy = "Make one with `gazeway fit-gaze`."
        try:
            content = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise UserError(f"Cannot read the gaze model {path}: {error.strerror}. {remedy}") from None
        except ValueError as error:
            raise UserError(f"{path} is cut short or is not JSON ({error}), so it is no gaze model. {remedy}") from None
        if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
            raise UserError(f"{path} is not a gaze model. {remedy}")
        if (version := content.pop("format_version", None)) != FORMAT_VERSION:
            raise UserError(f"{path} has format version {version!r}; this Gazeway reads only {FORMAT_VERSION}.")
        try:
            behaviours = tuple(Behaviour(**each) for each in content.pop("behaviours", ()))
            return cls(behaviours=behaviours, **content)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        except TypeError as error:
            raise UserError(f"{path} has a missing, unknown or mistyped key ({error}). {remedy}") from None

    @classmethod
    def from_hmmlearn(cls, model: CategoricalHMM, areas: Sequence[str], rate: float) -> "GazeModel":
        """A model of one behaviour from hmmlearn.

        Parameters
        ----------
        model
            A fitted `CategoricalHMM`.
        areas
            The gaze areas that its symbols 0, 1, ... stand for.
        rate
            Its steps a second.

        Returns
        -------
        GazeModel
            Its behaviour is called `hmm`.
        """
        if not hasattr(model, "emissionprob_"):
            raise UserError("The model has no emissionprob_. Pass a fitted hmmlearn CategoricalHMM.")
        behaviour = Behaviour("hmm", 1.0, model.startprob_, model.transmat_, model.emissionprob_)
        return cls(tuple(areas), rate, (behaviour,))

    def to_hmmlearn(self, behaviour: str | None = None) -> Any:
        """The whole model, or one behaviour, as a `CategoricalHMM` whose symbols follow `areas`."""
        from hmmlearn import hmm

        if behaviour is None:
            start, transition, emission = self.as_hmm()
        else:
            check_choice("behaviour", behaviour, self.names)
            chosen = self.behaviours[self.names.index(behaviour)]
            start = chosen.start
            transition = chosen.transition
            emission = chosen.emission
        model = hmm.CategoricalHMM(len(start), n_features=len(self.areas), init_params="")
        model.startprob_ = start.copy()
        model.transmat_ = transition.copy()
        model.emissionprob_ = emission.copy()
        return model


def chained_behaviour(
    name: str,
    share: float,
    mean_stay: Mapping[str, float],
    next_area: Mapping[str, Mapping[str, float]],
    areas: Sequence[str],
    rate: float,
    links: int = 3,
) -> Behaviour:
    """A behaviour whose glances pass through a chain of states, so that their SD is near mean / sqrt(links).

    Parameters
    ----------
    name
        The behaviour's name.
    share
        Its share of all time.
    mean_stay
        The mean glance in seconds, for each area that it visits.
    next_area
        For each of those areas, the weights of the areas that follow it.
    areas, rate
        Those of the `GazeModel` that it is for.
    links
        The states in each area's chain.

    Returns
    -------
    Behaviour
        It starts as it is in the long run.
    """
    visited = list(mean_stay)
    transition = np.zeros((len(visited) * links,) * 2)
    emission = np.zeros((len(transition), len(areas)))
    for place, area in enumerate(visited):
        check_choice("area", area, areas)
        following = next_area.get(area, {})
        if mean_stay[area] * rate < links:
            raise UserError(f"A mean glance to {area} under {links / rate:g} s needs fewer links or a higher rate.")
        if sum(following.values()) <= 0:
            raise UserError(f"next_area names no area to follow {area}.")
        leave = links / (mean_stay[area] * rate)
        chain = np.arange(place * links, (place + 1) * links)
        emission[chain, list(areas).index(area)] = 1
        transition[chain, chain] = 1 - leave
        transition[chain[:-1], chain[1:]] = leave
        for target, weight in following.items():
            check_choice("area in mean_stay", target, visited)
            transition[chain[-1], visited.index(target) * links] += leave * weight / sum(following.values())
    start = long_run(np.full(len(transition), 1 / len(transition)), transition)
    return Behaviour(name, share, start, transition, emission)


def steady_switching(shares: Sequence[float] | Array, persistence: float) -> Array:
    """Switching between behaviours that keeps their shares.

    Parameters
    ----------
    shares
        Each behaviour's share of time.
    persistence
        The probability that a behaviour lasts the window. Otherwise it is drawn anew.

    Returns
    -------
    ndarray
        `GazeModel.switching`.
    """
    return persistence * np.eye(len(shares)) + (1 - persistence) * np.asarray(shares) / np.sum(shares)


def rescale_switching(switching: Array, factor: float) -> Array:
    """Switching over `factor` times as long: I + (P - I) (1 - r^factor) / (1 - r), for P's mean persistence r.

    It keeps the long-run shares, and equals the matrix power for two behaviours and for `steady_switching`.
    """
    stay = np.eye(len(switching))
    persistence = np.clip(
        (np.trace(switching) - 1) / max(len(switching) - 1, 1), _LEAST_PERSISTENCE, 1 - _LONG_RUN_DISCOUNT
    )
    return stay + (switching - stay) * (1 - persistence**factor) / (1 - persistence)


def long_run(start: Array, transition: Array) -> Array:
    """The long-run share of steps in each state of a chain that begins at `start`."""
    # Discounted visits are defined also for periodic chains and for states that are never reached.
    visits = np.maximum(np.linalg.solve(np.eye(len(start)) - (1 - _LONG_RUN_DISCOUNT) * transition.T, start), 0)
    return visits / visits.sum()


def _rounded(values: Any) -> Any:
    return [_rounded(each) for each in values] if np.ndim(values) else float(f"{values:.6g}") or 0
