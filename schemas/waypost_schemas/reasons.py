"""Why something is recommended: a code with parameters, for translation, and its English wording."""

from msgspec import Struct

from waypost_schemas.clock import DAY

DUE_NOTICE = 7 * DAY
"""How long before a deadline it becomes a reason."""
MIN_CROWD = 5
"""A reason that speaks of other learners rests on at least this many."""

# Beside every {title} travels the parameter "resource", its id, so that an LMS can use its own name for it.
WORDING = {
    # Up next
    "pinned": "Your teacher recommends this",
    "start_here": "A good place to start",
    "next_in_order": "Comes next after “{title}”",
    "same_section": "In the same section as “{title}”",
    "trending": "Others in your course opened this recently",
    "popular": "Many in your course have opened this",
    "often_follows": "Often opened after “{title}”",
    "similar_learners": "Learners who work as you do opened this",
    "similar_topic": "On a similar topic to “{title}”",
    "preferred_type": "The kind of material you use most",
    "chosen_type": "The kind of material you said you prefer",
    "group_path": "After “{title}”, learners with habits like yours often go here",
    "success_path": "After “{title}”, learners who do well often go here",
    "rated_well": "Worked well for learners with tastes like yours",
    "earlier_run": "An earlier class used this at about this point",
    "unlocks": "Comes before “{title}”",
    "not_opened": "You have not opened this yet",
    # Worth another look
    "teaches_missed": "Covers what you missed in “{title}”",
    "retry": "Try again once you have gone over “{title}”",
    "retry_ready": "You have gone over the material, so try again",
    "review_attempt": "Look over your last attempt",
    "weak_topic": "Helps with “{topic}”, which needs more practice",
    "unfinished": "You started this and have not finished",
    # Either list
    "due_soon": "Due within {days} days",
    "due_today": "Due within 24 hours",
    "overdue": "Past its due date, and not handed in",
}


class Reason(Struct, frozen=True):
    code: str
    params: dict[str, str | int] = {}

    @property
    def text(self) -> str:
        return WORDING[self.code].format_map(self.params)
