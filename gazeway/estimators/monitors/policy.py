"""Alert policies: from a running risk to what the car does."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from gazeway.core.errors import UserError
from gazeway.core.records import Array
from gazeway.core.time import STEP_RATE
from gazeway.data.alerts import ALERTS, NO_ALERT, REMINDER, URGENT


@dataclass(frozen=True)
class AlertPolicy:
    """Alert once the risk has stayed at `threshold` or above for `hold` seconds, and for as long as it stays there.

    Parameters
    ----------
    threshold : float
        A risk above 0 and below 1.
    hold : float
        In s.
    alert : Alert
        The first action.
    escalation : tuple of (float, Alert)
        The seconds after the alert began, and the action from then on.
    urgent_factor : float
        A reminder is urgent at once when the risk's odds are this many times the threshold's.

    Examples
    --------
    >>> AlertPolicy(hold=0.2, escalation=((0.3, URGENT),)).schedule().tolist()
    [0, 0, 0, 1, 1, 1, 2]
    """

    threshold: float = 0.5
    hold: float = 0.0
    alert: int = REMINDER
    escalation: tuple[tuple[float, int], ...] = ((3.0, URGENT),)
    urgent_factor: float = math.inf

    def __post_init__(self) -> None:
        if not (isinstance(self.threshold, Real) and 0 < float(self.threshold) < 1):
            raise UserError(f"The threshold {self.threshold} is not a risk. Choose one above 0 and below 1.")
        delays = [0.0, *(delay for delay, _ in self.escalation)]
        if not self.hold >= 0 or delays != sorted(delays):
            raise UserError("The hold time must not be negative, and the times of an escalation must rise from 0.")
        if not {self.alert, *(action for _, action in self.escalation)} <= set(range(len(ALERTS))):
            raise UserError(f"An action is a number from 0 to {len(ALERTS) - 1}: {', '.join(ALERTS)}.")

    @property
    def urgent_risk(self) -> float:
        """The risk from which a reminder is urgent at once."""
        odds = self.urgent_factor * self.threshold / (1 - self.threshold)
        return odds / (1 + odds) if odds < math.inf else math.inf

    def schedule(self) -> Array:
        """The action after 0, 1, 2... steps in a row at the threshold. The last one holds from then on."""
        stages = [(0.0, self.alert), *self.escalation]
        starts = [1 + round((self.hold + delay) * STEP_RATE) for delay, _ in stages]
        actions = np.full(starts[-1] + 1, NO_ALERT)
        for start, (_, action) in zip(starts, stages, strict=True):
            actions[start:] = action
        return actions
