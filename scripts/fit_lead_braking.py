"""Fit how the lead brakes in `hard-braking` to the rear-end incidents in $GAZEWAY_DATA/quadris, with their weights.

The data are the QUADRIS pre-crash and near-crash database (Jian Wu et al., MIT licence), drawn from SHRP2 and CISS.
The script prints the two lines of gazeway/scenarios/hard-braking.toml that hold the fit.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, stats

LEAST_SPEED = 10.0  # m/s at the start of the record; slower leads are in town or in a queue
LEAST_DECELERATION = 1.0  # m/s², at which brake lights show
LEAST_PHASE = 0.5  # s
STOPPED = 0.5  # m/s


def braking_leads(incidents: pd.DataFrame) -> pd.DataFrame:
    """Each lead that was moving and braked: its harder phase, the share of its speed that it lost, and its weight."""
    speed_between = incidents["v_c"] - incidents["a_1"] * incidents["tau_1"]
    speed = np.maximum(speed_between, speed_between - incidents["a_2"] * incidents["tau_2"])
    phases = [-incidents[f"a_{phase}"].where(incidents[f"tau_{phase}"] >= LEAST_PHASE) for phase in (1, 2)]
    leads = pd.DataFrame(
        {
            "deceleration": np.fmax(*phases),
            "speed_lost": 1 - incidents["v_c"].where(incidents["v_c"] > STOPPED, 0) / speed,
            "weight": incidents["weight"],
        }
    )
    return leads[(speed >= LEAST_SPEED) & (leads["deceleration"] >= LEAST_DECELERATION)]


def fit_deceleration(leads: pd.DataFrame) -> tuple[float, float]:
    """The median and the SD of the logarithm of a log-normal distribution."""
    logs = np.log(leads["deceleration"])
    mean = np.average(logs, weights=leads["weight"])
    return np.exp(mean), np.sqrt(np.average((logs - mean) ** 2, weights=leads["weight"]))


def fit_speed_lost(leads: pd.DataFrame) -> tuple[float, float]:
    """The mean and SD of a normal distribution, censored at 1 for the leads that stopped."""

    def cost(parameters: np.ndarray) -> float:
        fit = stats.norm(parameters[0], abs(parameters[1]))
        lost = leads["speed_lost"]
        return -np.dot(leads["weight"], np.where(lost < 1, fit.logpdf(lost), fit.logsf(1)))

    mean, sd = optimize.minimize(cost, [0.8, 0.3], method="Nelder-Mead").x
    return mean, abs(sd)


if __name__ == "__main__":
    leads = braking_leads(pd.read_csv(Path(os.environ["GAZEWAY_DATA"]) / "quadris" / "lead_profiles.csv"))
    median, spread = fit_deceleration(leads)
    mean, sd = fit_speed_lost(leads)
    print(f'deceleration = "min(max(lognormal({median:.2f}, {spread:.2f}), 1), 9)"')
    print(f'speed_lost = "min(max(normal({mean:.2f}, {sd:.2f}), 0.1), 1)"')
    shares = np.array([0.1, 0.5, 0.9])
    real = np.quantile(leads["deceleration"], shares, weights=leads["weight"], method="inverted_cdf")
    fitted = median * np.exp(spread * stats.norm.ppf(shares))
    print(f"# {len(leads)} leads. Deceleration at 10, 50 and 90%: real {real.round(1)}, fitted {fitted.round(1)}")
    covariance = np.cov(np.log(leads["deceleration"]), leads["speed_lost"], aweights=leads["weight"])
    print(f"# The two are drawn apart; they correlate {covariance[0, 1] / np.sqrt(np.prod(np.diag(covariance))):.2f}")
