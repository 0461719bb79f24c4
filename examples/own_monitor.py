"""Your own monitor. Run this file, or: gazeway compare silent-failure --monitor own_monitor:LongGlance"""

import numpy as np

import gazeway
from gazeway.data.areas import FRONT, FRONT_RIGHT


class LongGlance:
    """Reminds a driver whose eyes have been off the road for 4 s."""

    def reset(self, mask):
        self.away = np.where(mask, 0.0, getattr(self, "away", 0.0))

    def act(self, samples, objects):
        area = samples["area"][:, -1]
        self.away = np.where((area >= FRONT) & (area <= FRONT_RIGHT), 0.0, self.away + 0.1)
        return (self.away >= 4).astype(int)


if __name__ == "__main__":
    for row in gazeway.compare("silent-failure", ["none", LongGlance], trials=500):
        print(f"{row['monitor']}: {row['crash_rate']:.1%} crash, {row['alerts_per_hour']:.0f} alerts an hour")
