from gazeway.reports.wording import alerts_an_hour, fewer_or_more


def test_one_alert_is_singular():
    assert [alerts_an_hour(rate) for rate in (1.2, 2)] == ["1 alert an hour", "2 alerts an hour"]


def test_a_negative_reduction_is_a_rise():
    assert fewer_or_more(0.1, (-0.001, 0.2), "errors") == "10% fewer errors (95% interval 0% to 20%)"
    assert fewer_or_more(-0.5, (-0.8, -0.2), "errors") == "50% more errors (95% interval 20% to 80%)"
