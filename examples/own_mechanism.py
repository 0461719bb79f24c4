"""Add drowsiness to the driver: sleepiness grows with time on the road, and brings microsleeps.

python own_mechanism.py
gazeway compare hard-braking --set mechanisms=own_mechanism:DROWSINESS --set drowsiness.rise_time=10
"""

import gazeway
from gazeway.agents.gaze import check
from gazeway.agents.situation import Situation
from gazeway.core.kernel import kernel
from gazeway.core.random import Stream, exponential, uniform
from gazeway.core.records import Record
from gazeway.core.settings import assumed
from gazeway.core.time import STEP
from gazeway.data.areas import EYES_CLOSED


class Parameters(Record):
    rise_time: float = assumed(30.0, "s, the time constant with which sleepiness builds", low=1)
    microsleep_rate: float = assumed(0.1, "microsleeps a second at full sleepiness")
    microsleep_time: float = assumed(2.5, "s, the mean microsleep")


class State(Record):
    sleepiness: float  # 0 to 1


@kernel
def doze(situation: Situation, params: Parameters, state: State, stream: Stream) -> None:
    """dS/dt = (1 - S) / τ, and the eyes close at the rate λ S. An alert wakes the driver up."""
    driver = situation.driver
    time = situation.clock.time
    state.sleepiness += (1 - state.sleepiness) * STEP / params.rise_time
    if driver.alerts.began:
        state.sleepiness = 0.0
        if driver.gaze.check_area == EYES_CLOSED:
            driver.gaze.check_until = time
    elif uniform(stream) < params.microsleep_rate * state.sleepiness * STEP:
        check(driver.gaze, EYES_CLOSED, time, exponential(stream, params.microsleep_time))


DROWSINESS = gazeway.Mechanism("drowsiness", doze, Parameters, State)

if __name__ == "__main__":
    for name, mechanisms in (("rested", []), ("drowsy", [DROWSINESS])):
        data = gazeway.generate("hard-braking", 400, settings={"mechanisms": mechanisms}, tables=["trials"])
        print(f"{name}: {data.trials['collided'].mean():.1%} of drivers crash")
