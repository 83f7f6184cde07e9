"""The methods that the two papers compare themselves with, and two plain ones. Only evaluation uses them.

A history is the resources that one learner has opened, in the order of first opening.
"""
