"""Scan paths, optimal matching, clustering, HMMs, and eye-movement and steering measures."""
