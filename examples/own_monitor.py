"""Your own monitor. Run this file, or: gazeway compare silent-failure --monitor own_monitor:LongGlance"""

import numpy as np

import gazeway
from gazeway.core.records import Array
from gazeway.core.time import STEP
from gazeway.data.alerts import NO_ALERT, REMINDER
from gazeway.data.areas import ROAD

LONGEST_GLANCE = 4.0  # s


class LongGlance:
    """Reminds a driver whose eyes have been off the road for 4 s."""

    away: Array | float = 0.0  # s, for each driver

    def reset(self, mask: Array) -> None:
        self.away = np.where(mask, 0.0, self.away)

    def act(self, samples: Array, objects: Array) -> Array:
        on_road = np.isin(samples["area"][:, -1], ROAD)
        self.away = np.where(on_road, 0.0, self.away + STEP)
        return np.where(self.away >= LONGEST_GLANCE, REMINDER, NO_ALERT)


if __name__ == "__main__":
    for row in gazeway.compare("silent-failure", ["none", LongGlance], trials=500):
        print(f"{row['monitor']}: {row['crash_rate']:.1%} crash, {row['alerts_per_hour']:.0f} alerts an hour")
