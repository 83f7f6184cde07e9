"""The adaptation model: turns decisions into the lists a learner sees."""
