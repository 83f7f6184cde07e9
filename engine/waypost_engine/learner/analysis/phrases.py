"""What the analysis says to a teacher: a code with parameters, for translation, and its English wording."""

from msgspec import Struct

ENGLISH = {
    # What sets a group apart. These describe, and never judge or predict.
    "activity_high": "Often online",
    "activity_middle": "Sometimes online",
    "activity_low": "Less often online",
    "marks_high": "higher marks",
    "marks_middle": "mid-range marks",
    "marks_low": "lower marks",
    "work_some_open": "some work outstanding",
    "work_most_open": "most work outstanding",
    "work_all_open": "nothing handed in yet",
    "trend_up": "more so lately",
    "trend_level": "at an even pace",
    "trend_down": "quieter lately",
    "more_active": "the more active",
    "less_active": "the less active",
    "higher_marks": "the higher-scoring",
    "lower_marks": "the lower-scoring",
    "more_open": "with more outstanding",
    "less_open": "with less outstanding",
    "variant": "group {number}",
    # Why somebody may need help
    "never_came": "Has not come to the course (days since enrolment or the start: {days})",
    "idle": "Not seen for {days} days",
    "missed_work": "Has not handed in {missed} of the {due} due so far",
    "low_marks": "Marks are below most of the class's, averaging {percent}%",
    "low_activity": "Online on {days} of the last {of} days, less than most of the class",
    "falling_activity": "Less active lately than before",
    "little_material": "Behind with the material: has opened {opened}, where most have opened {typical} or more",
    "late_work": "Handed in {late} after the deadline",
    # What is missing
    "no_learners": "No learners have been seen in this course yet.",
    "not_trained": "Groups and paths appear after the course's first training.",
    "too_few_learners": "Groups need {needed} active learners, and this course has {learners}.",
    "too_new": "Groups need a week of activity.",
    "no_distinct_groups": "The learners work too much alike to fall into groups.",
    "groups_unstable": "The groups change when a few learners are left out, so read them as a rough guide.",
    "no_scores": "There are no marks yet, so marks play no part in groups, paths or risk.",
    "no_due_dates": "No work has a due date, so missed work cannot be seen.",
    "no_finished_course": "No finished course has enough final results yet, so risk is an order and not a probability.",
    "no_patterns": "No path through the material is shared by five learners yet.",
}


class Phrase(Struct, frozen=True):
    """A statement that can be translated by its `code`; `text` is the English."""

    code: str
    params: dict[str, int]
    text: str


def phrase(code: str, **params: float) -> Phrase:
    whole = {name: round(value) for name, value in params.items()}
    return Phrase(code, whole, ENGLISH[code].format_map(whole))
