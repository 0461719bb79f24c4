"""What a monitor can do."""

ALERTS = ("nothing", "reminder", "urgent", "lane_change_warning", "minimal_risk_stop")
NO_ALERT, REMINDER, URGENT, LANE_CHANGE_WARNING, MINIMAL_RISK_STOP = range(len(ALERTS))
