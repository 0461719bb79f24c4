"""The tidy tables of a power analysis. Orders and positions are counted from 1."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gazeway.workflows.power.design import Design
from gazeway.workflows.power.results import ContrastPower
from gazeway.workflows.sweep.tables import join_results, settings_table

_CURVE = ["participants", "power", "false_positive_rate"]


def contrast_table(contrasts: Sequence[ContrastPower]) -> pd.DataFrame:
    table = pd.DataFrame(contrasts).drop(columns=_CURVE).astype({"needed": "Int64"})
    low, high = np.transpose(table.pop("interval").tolist())
    after = list(table).index("difference") + 1
    table.insert(after, "difference_low", low)
    table.insert(after + 1, "difference_high", high)
    return table


def curve_table(contrasts: Sequence[ContrastPower]) -> pd.DataFrame:
    curves = [pd.DataFrame({name: each[name] for name in ("contrast", "effect", *_CURVE)}) for each in contrasts]
    return pd.concat(curves, ignore_index=True)


def order_table(design: Design) -> pd.DataFrame:
    order, position = np.indices(design.orders.shape).reshape(2, -1)
    conditions = settings_table(design.conditions).iloc[design.orders.ravel()].reset_index(drop=True)
    return join_results(pd.DataFrame({"order": order + 1, "position": position + 1}), conditions)


def trial_table(design: Design, trials: pd.DataFrame, repeats: int) -> pd.DataFrame:
    """A participant is one simulated driver in one group and order."""
    places = pd.DataFrame(
        {
            "participant": trials.groupby(["_group", "_order", "driver"]).ngroup() + 1,
            "order": trials["_order"] + 1,
            "position": trials["trial"] // repeats + 1,
        }
    )
    groups = settings_table(design.groups).iloc[trials["_group"]].reset_index(drop=True)
    conditions = settings_table(design.conditions).iloc[trials["_condition"]].reset_index(drop=True)
    labels = join_results(places, groups.join(conditions))
    return join_results(labels, trials.drop(columns=["_group", "_order", "_condition"]))
