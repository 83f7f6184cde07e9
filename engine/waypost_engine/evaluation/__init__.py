"""Offline evaluation: replays real courses through the code that serves, beside the papers' baselines."""
