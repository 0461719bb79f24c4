"""Estimators of awareness, distraction and attentiveness, and the monitors built from them."""
