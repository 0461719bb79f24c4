import numpy as np
import pytest

from gazeway import UserError
from gazeway.data.sensors import Detection, Sample
from gazeway.estimators import BaseMonitor, make_monitor
from gazeway.workflows.closed_loop.monitor_specs import monitor_spec


class Bare:
    def reset(self, mask):
        self.size = len(mask)

    def act(self, samples, objects):
        return np.ones(self.size, int)


class Full(Bare):
    def __init__(self, threshold=0.5):
        self.threshold = threshold

    def act(self, samples, objects):
        self.estimate = np.full(self.size, self.threshold)
        self.fallback = np.array([True, False])
        return super().act(samples, objects)

    def at_threshold(self, threshold):
        return Full(threshold)


def stepped(monitor):
    monitor.reset(np.ones(2, bool))
    return monitor.act(Sample.zeros(2, 6), Detection.zeros(2, 1)).tolist()


def test_a_class_with_only_reset_and_act_gets_every_member():
    monitor = make_monitor(Bare)
    assert isinstance(monitor, BaseMonitor)
    assert stepped(monitor) == [1, 1]
    assert (monitor.name, monitor.estimate, monitor.fallback, monitor.estimator) == ("Bare", None, False, None)
    assert not monitor.has_threshold and not monitor.reads_simulation
    with pytest.raises(UserError, match="Bare has no threshold"):
        monitor.at_threshold(0.3)


def test_the_optional_members_of_a_class_show_through():
    monitor = make_monitor(Full()).at_threshold(0.25)
    stepped(monitor)
    assert monitor.estimate.tolist() == [0.25, 0.25]
    assert monitor.fallback.tolist() == [True, False]
    assert monitor.has_threshold


@pytest.mark.parametrize("make", [make_monitor, lambda name: monitor_spec(name).build()], ids=["library", "commands"])
class TestNames:
    def test_a_threshold_follows_any_name(self, make):
        assert make("attend@0.7").policy.threshold == 0.7
        assert make("default@.25").threshold == 0.25
        assert make(f"{__name__}:Full@1e-2").monitor.threshold == 0.01

    @pytest.mark.parametrize(
        ("name", "message"),
        [
            *((f"attend@{ending}", "above 0 and below 1") for ending in ("0", "1", "-0.5", "nan", "70")),
            ("attend@high", "Did you mean 'attend'"),
            ("alwys@0.5", "Did you mean 'always'"),
            ("always@0.5", "always has no threshold"),
            ("absent.json@0.5", "no saved model at absent.json"),
            ("awareness", "must be trained first"),
            (3, "not a monitor"),
        ],
    )
    def test_mistakes_are_named(self, make, name, message):
        with pytest.raises(UserError, match=message):
            make(name)


def test_only_the_closed_loop_has_the_truth():
    assert monitor_spec("truth").build().reads_simulation
    with pytest.raises(UserError, match="hidden state"):
        make_monitor("truth")


def test_each_batch_gets_a_monitor_of_its_own():
    for source in (Bare, Bare()):
        spec = monitor_spec(source)
        assert spec.name == "Bare"
        assert spec.build().monitor is not spec.build().monitor


@pytest.mark.parametrize("name", ["attend", "default"])
def test_a_step_of_another_batch_is_refused(name):
    monitor = make_monitor(name)
    monitor.reset(np.ones(2, bool))
    with pytest.raises(UserError, match="reset for 2 drivers"):
        monitor.act(Sample.zeros(2, 6), Detection.zeros(1, 1))
