import numpy as np
import pytest
from scipy import stats

from gazeway.workflows.power import resampling
from gazeway.workflows.power.design import make_design

PEOPLE = 4000
SIZES = np.array([6, 12, 24, 60, 120])


def pool(kind, shape, effect=0.0):
    """Outcomes with a part that is the person's and a part that is the trial's, of variance 1 together."""
    design = make_design(**{"within": None, "between": None, kind: {"a": [0, 1]}})
    (contrast,) = design.contrasts()
    random = np.random.default_rng(1)
    person = random.normal(size=(PEOPLE, 1))
    by_position = (person + random.normal(size=(PEOPLE, len(design.conditions)))) / np.sqrt(2)
    in_orders = np.array([by_position[:, np.argsort(order)] for order in design.orders])
    outcomes = np.array([in_orders] * len(design.groups))[..., None] + effect * contrast.tested[:, None, None, :, None]
    shapes = {"normal": outcomes, "skewed": np.exp(outcomes / 2), "yes or no": 1.0 * (outcomes > 0.5)}
    return shapes[shape], contrast


def curve(scores, contrast, alpha=0.05):
    return resampling.power_curve(scores, contrast.groups, SIZES.tolist(), alpha, np.random.default_rng(0))


def assert_at_five_percent(found):
    assert found[SIZES >= 24] == pytest.approx(0.05, abs=0.012)
    assert (found < 0.062).all()  # a t test on few skewed or yes-or-no values errs less often


@pytest.mark.parametrize("shape", ["normal", "skewed", "yes or no"])
@pytest.mark.parametrize("kind", ["within", "between"])
def test_without_a_true_effect_the_power_is_five_percent(kind, shape):
    outcomes, contrast = pool(kind, shape)
    assert_at_five_percent(curve(resampling.scores_of(outcomes, contrast), contrast))


@pytest.mark.parametrize("kind", ["within", "between"])
def test_so_it_is_once_a_true_effect_is_taken_out(kind):
    outcomes, contrast = pool(kind, "skewed", effect=2)
    scores = resampling.shifted_scores(resampling.scores_of(outcomes, contrast), contrast.groups, 0)
    assert_at_five_percent(curve(scores, contrast))
    outcomes, contrast = pool(kind, "yes or no", effect=1)
    assert_at_five_percent(curve(resampling.switched_scores(outcomes, contrast, 0, np.random.default_rng(0)), contrast))


@pytest.mark.parametrize("alpha", [0.05, 0.01])
@pytest.mark.parametrize("kind", ["within", "between"])
def test_the_power_is_that_of_the_noncentral_t(kind, alpha):
    outcomes, contrast = pool(kind, "normal", effect=0.5)
    scores = resampling.scores_of(outcomes, contrast)
    freedom, shift = (SIZES - 1, 0.5 * np.sqrt(SIZES)) if kind == "within" else (SIZES - 2, 0.25 * np.sqrt(SIZES))
    critical = stats.t.isf(alpha / 2, freedom)
    expected = stats.nct.sf(critical, freedom, shift) + stats.nct.sf(critical, freedom, -shift)
    assert curve(scores, contrast, alpha) == pytest.approx(expected, abs=0.025)
    assert resampling.standard_deviation(scores, contrast.groups) == pytest.approx(1, abs=0.03)


def test_unequal_groups_with_missing_values_are_tested_as_scipy_does():
    random = np.random.default_rng(2)
    scores = random.normal([[[0]], [[2]]], [[[1]], [[3]]], (2, 1, PEOPLE))
    scores[1, 0, ::3] = np.nan
    first, second = (random.choice(group[0], (3000, 12)) for group in scores)
    described = [(np.nanmean(x, 1), np.nanstd(x, 1, ddof=1), np.isfinite(x).sum(1)) for x in (first, second)]
    expected = (stats.ttest_ind_from_stats(*described[0], *described[1], equal_var=False).pvalue < 0.05).mean()
    assert resampling.power_curve(scores, np.array([-1, 1]), [24], 0.05, random) == pytest.approx([expected], abs=0.03)


@pytest.mark.parametrize("effect", [-0.2, 0.4])
def test_ones_own_effect_on_a_share_leaves_it_yes_or_no(effect):
    outcomes, contrast = pool("between", "yes or no", effect=0.3)
    scores = resampling.switched_scores(outcomes, contrast, effect, np.random.default_rng(0))
    assert set(np.unique(scores)) == {0, 1}
    assert scores.mean(axis=(1, 2)) == pytest.approx(outcomes[0].mean() + np.array([0, effect]), abs=1e-3)


def test_the_interval_is_that_of_the_paired_t_test():
    scores = np.random.default_rng(3).normal(1, 2, (1, 1, 500))
    expected = stats.ttest_1samp(scores.ravel(), 0).confidence_interval()
    assert resampling.difference_interval(scores, np.ones(1)) == pytest.approx(list(expected), abs=0.025)
