"""The learner model: what Waypost believes about each learner."""
