"""The default monitor's alert policy."""

import numpy as np

from gazeway.core.errors import check_choice
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.alerts import LANE_CHANGE_WARNING, MINIMAL_RISK_STOP, NO_ALERT, REMINDER, URGENT
from gazeway.estimators.base import LOST_LIMIT
from gazeway.estimators.monitors.default.inputs import COLUMN, Inputs
from gazeway.estimators.monitors.default.networks import Network, bundled_networks
from gazeway.estimators.monitors.policy import AlertPolicy
from gazeway.estimators.monitors.protocol import BaseMonitor, check_batch

# What each monitor's networks read.
VARIANTS = {"default": "both", "default-gaze-only": "gaze", "default-traffic-only": "traffic"}

# The policy's times, in s. All are assumed.
LONGEST_AWAY = 3.0  # by hand or with cruise control, whatever the traffic
LONGEST_AWAY_AUTOMATED = 10.0
HEEDED_WITHIN = 2.5  # a reminder turns urgent if the eyes are still away by then
ALERT_LENGTH = 3.5
GLANCE = 0.5  # a shorter look away does not count against heeding
QUIET = 5.0  # from one alert's start to the next
UNRESPONSIVE = 18.0  # of a look away, after which the car stops
FALLBACK_REMINDERS = 30.0  # between them

# From these a lead is itself the danger.
THREAT_LOOMING = 0.2  # 1/s
THREAT_BRAKING = 1.0  # m/s²


class DefaultMonitor(BaseMonitor):
    """Alerts when trouble ahead is likely and the driver is likely to be late, and holds back risky lane changes.

    `estimate` is each driver's risk, and `threshold` the risk at which it alerts. `fallback` is true for a driver
    whose gaze has been lost or frozen for 3 s: the monitor then goes by the traffic alone, and adds regular reminders.

    Parameters
    ----------
    name : {"default", "default-gaze-only", "default-traffic-only"}
        The variant.
    threshold : float
        A risk above 0 and below 1.
    networks : dict, optional
        In place of the bundled ones.
    """

    estimate: Array
    fallback: Array

    def __init__(
        self, name: str = "default", threshold: float = 0.5, networks: dict[str, Network] | None = None
    ) -> None:
        check_choice("monitor", name, VARIANTS)
        self.name = name
        self.threshold = AlertPolicy(threshold).threshold
        self.networks = networks or bundled_networks()
        self.estimate = np.zeros(0)
        self.fallback = np.zeros(0, bool)

    def at_threshold(self, threshold: float) -> "DefaultMonitor":
        return DefaultMonitor(self.name, threshold, self.networks)

    def reset(self, mask: Array) -> None:
        mask = np.asarray(mask, bool)
        if len(mask) != len(self.estimate):
            used = [name for direction in ("ahead", "beside") for name in self._network(direction).inputs]
            self._inputs = Inputs(len(mask), used)
            self._since_alert = np.full(len(mask), np.inf)
            self._alert = np.zeros(len(mask), int)
            self.estimate = np.zeros(len(mask))
            self.fallback = np.zeros(len(mask), bool)
        elif mask.any():
            self._inputs.reset(mask)
            self._since_alert[mask] = np.inf
            self.estimate = self.estimate * ~mask
            self.fallback = self.fallback & ~mask

    def act(self, samples: Array, objects: Array) -> Array:
        check_batch(len(self.estimate), samples, objects)
        rows = self._inputs.update(samples, objects)
        variant = VARIANTS[self.name]
        self.fallback = (rows[:, COLUMN["stale"]] >= LOST_LIMIT) & (variant != "traffic")
        without_gaze = self.fallback | (variant == "traffic")
        away = rows[:, COLUMN["away"]] * ~without_gaze

        # Odds of 1 are the limits at the usual threshold.
        longest_away = np.where(rows[:, COLUMN["automated"]], LONGEST_AWAY_AUTOMATED, LONGEST_AWAY)
        odds_ahead = np.maximum(self._odds("ahead", rows), away / longest_away)
        odds_beside = np.zeros(len(rows))
        indicating = rows[:, COLUMN["indicating"]] > 0
        if indicating.any():
            odds_beside[indicating] = self._odds("beside", rows[indicating], indicating)
        odds = np.maximum(odds_ahead, odds_beside)
        self.estimate = np.where(self.fallback, 1.0, odds / (1 + odds))

        limit = self.threshold / (1 - self.threshold)
        trouble_ahead = odds_ahead >= limit
        urgent = trouble_ahead & (without_gaze | (_lead_is_a_threat(rows) & (variant != "gaze")))
        alerts = self._sound(trouble_ahead | (self.fallback & _fallback_reminder_is_due(rows)), urgent, away)
        alerts[(odds_beside >= limit) & (self._since_alert > 0)] = LANE_CHANGE_WARNING
        alerts[away >= UNRESPONSIVE * max(limit, 1)] = MINIMAL_RISK_STOP
        return alerts

    def _network(self, direction: str, variant: str | None = None) -> Network:
        return self.networks[f"{direction}, {variant or VARIANTS[self.name]}"]

    def _odds(self, direction: str, rows: Array, drivers: Array | slice = slice(None)) -> Array:
        """The odds of trouble "ahead" or "beside", from the traffic alone for a driver in fallback."""
        odds = self._network(direction).odds(rows)
        fallback = self.fallback[drivers]
        if fallback.any():
            odds[fallback] = self._network(direction, "traffic").odds(rows[fallback])
        return odds

    def _sound(self, wanted: Array, urgent: Array, away: Array) -> Array:
        """An alert begins as a reminder, unless it is `urgent`, and turns urgent if it is not heeded."""
        begins = wanted & ((self._since_alert >= QUIET) | (urgent & (self._alert == REMINDER)))
        self._since_alert = np.where(begins, 0.0, self._since_alert + STEP)
        self._alert[begins] = REMINDER
        unheeded = (self._since_alert >= HEEDED_WITHIN) & (away >= GLANCE)
        self._alert[urgent | unheeded] = URGENT
        return np.where(self._since_alert < ALERT_LENGTH, self._alert, NO_ALERT)


def _lead_is_a_threat(rows: Array) -> Array:
    return (rows[:, COLUMN["lead_looming"]] > THREAT_LOOMING) | (rows[:, COLUMN["lead_braking"]] > THREAT_BRAKING)


def _fallback_reminder_is_due(rows: Array) -> Array:
    """In the first step of each period, with half a step to spare for rounding."""
    return (rows[:, COLUMN["stale"]] - LOST_LIMIT) % FALLBACK_REMINDERS < 1.5 * STEP
