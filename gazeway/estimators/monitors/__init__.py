"""Monitors: the protocol, the parser of their names, alert policies, the published rules and the default."""
