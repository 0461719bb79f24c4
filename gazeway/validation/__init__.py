"""How human the driver is: the scorecard, calibration, and recorded conflicts."""
