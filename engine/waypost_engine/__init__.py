"""Behaviour records in, learner models and recommendations out."""
