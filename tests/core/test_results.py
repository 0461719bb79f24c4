import copy
import json
import pickle

import pandas as pd
import pytest

from gazeway.core.results import Result, attached, optional


class Score(Result):
    auc: float
    limit: float | None
    report: str | None = optional()
    rows: list[int] = attached()


class NamedScore(Score):
    name: str


def test_fields_are_attributes_and_keys():
    score = NamedScore(name="a", rows=[1], limit=None, auc=0.9)
    assert json.dumps(score) == '{"name": "a", "limit": null, "auc": 0.9}'
    assert (score.auc, score.report, score.rows, score.get("report", "absent")) == (0.9, None, [1], "absent")
    score.report = "page.html"
    score["auc"] = 0.5
    assert (score["report"], score.auc) == ("page.html", 0.5)
    assert list(pd.DataFrame([score, score])) == ["name", "limit", "auc", "report"]
    assert {"auc", "rows"} <= set(dir(score))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
def test_a_copy_keeps_its_type_and_attachments(duplicate):
    twin = duplicate(Score(auc=0.9, limit=1.0, rows=[1]))
    assert (type(twin), twin, twin.rows) == (Score, {"auc": 0.9, "limit": 1.0}, [1])


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="needs the field 'limit'"):
        Score(auc=0.9, rows=[])
    with pytest.raises(TypeError, match="no field 'acu'"):
        Score(acu=0.9)
    with pytest.raises(TypeError, match="would hide"):
        type("Bad", (Result,), {"__annotations__": {"values": int}})
