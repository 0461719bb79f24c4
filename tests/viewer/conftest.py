import pytest

import gazeway

# A driver who never looks up from the phone, and so hits the deer.
BLIND = {"hazard": True, "onset": 4, "gaze.glances": [[0, "front"], [2, "task"]], "gaze.interruptible": False}


@pytest.fixture(scope="session")
def crash():
    return gazeway.generate(
        "silent-failure", drivers=1, settings=BLIND | {"driver.periphery": 1, "curvature": 0}, workers=1
    )
