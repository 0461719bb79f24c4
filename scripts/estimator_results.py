"""What the scripts that write docs/estimators/results.md share."""

from pathlib import Path

from update_driver_docs import table, write_tables

from gazeway.estimators.scoring import predictions, scores
from gazeway.workflows.evaluate.results import with_interval

PAGE = Path(__file__).parents[1] / "docs" / "estimators" / "results.md"


def publish(name, rows):
    """Print a table, and put it in its place on the page."""
    print(text := table(rows), flush=True)
    write_tables(PAGE, **{name: text})


def predict(estimator, examples):
    return predictions([(estimator, estimator.scored(examples))])


def score(predicted, name="auc", form=".2f"):
    return with_interval(scores(predicted), name, form)


def saving(found):
    """A result of `scoring.reduction`, in words."""
    return "{:.0%} ({:.0%} to {:.0%})".format(found["reduction"], *found["interval"])
