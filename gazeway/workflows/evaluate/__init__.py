"""`evaluate`: an estimator's scores on unseen people."""
