"""The session monitor: follows each learner's work as it happens."""
