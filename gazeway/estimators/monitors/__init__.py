"""Monitors: the protocol, alert policies, the published rules and the default."""
