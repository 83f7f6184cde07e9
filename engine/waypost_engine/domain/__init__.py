"""The domain model: a course's resources, their order, sections and dates, and who takes part."""

from waypost_engine.domain.course import NEVER, Domain, Enrolment, PartOf, Run

__all__ = ["NEVER", "Domain", "Enrolment", "PartOf", "Run"]
