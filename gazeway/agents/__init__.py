"""The human: gaze, eye movements, belief, braking, steering, takeover and the population."""
