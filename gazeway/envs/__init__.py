"""Gymnasium environments. Importing `gazeway` registers them."""

import gymnasium

SUITE = "assessment"  # in place of a scenario's name
SCENARIOS = {
    "Assessment": SUITE,
    "Highway": "highway",
    "Takeover": "takeover",
    "LeadBraking": "lead-braking",
    "SilentFailure": "silent-failure",
    "Scenario": "highway",
}


def register_environments() -> None:
    for name, scenario in SCENARIOS.items():
        gymnasium.register(
            f"gazeway/{name}-v0",
            entry_point="gazeway.envs.single:GazewayEnv",
            vector_entry_point="gazeway.envs.vector:GazewayVectorEnv",
            kwargs={"scenario": scenario},
        )
