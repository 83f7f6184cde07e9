"""A seeded stream of statements in logstore_xapi's form, about 1.4 kB each, for benchmarks and fault tests."""

import random
import uuid
from datetime import UTC, datetime, timedelta

import msgspec

SITE = "https://moodle.example.edu"
_START = datetime(2024, 1, 8, tzinfo=UTC)
_TYPES = ("page", "resource", "url", "book", "forum", "quiz", "assign")
_INFO = "http://lrs.learninglocker.net/define/extensions/info"


def _activity(path, kind, name):
    definition = {"type": f"http://id.tincanapi.com/activitytype/{kind}", "name": {"en": name}}
    return {"objectType": "Activity", "id": SITE + path, "definition": definition}


def statements(count, *, courses=5, learners=2_000, resources=100, seed=1):
    """Each has an id and a time of its own. `resources` is for each course. One in ten is a grade."""
    rng = random.Random(seed)
    for number in range(count):
        learner, place = rng.randrange(learners), rng.randrange(resources)
        course = learner % courses
        cmid, kind = course * resources + place + 1, _TYPES[place % len(_TYPES)]
        is_grade = number % 10 == 9
        event = "\\mod_assign\\event\\submission_graded" if is_grade else f"\\mod_{kind}\\event\\course_module_viewed"
        verb = "https://w3id.org/xapi/tla/verbs/scored" if is_grade else "http://id.tincanapi.com/verb/viewed"
        parents = [
            _activity(f"/course/section.php?id={cmid // 10}", "section", f"Statistics {course} Section {place // 10}"),
            _activity(f"/course/view.php?id={course + 2}", "lms/course", f"Introduction to Statistics {course}"),
        ]
        statement = {
            "id": str(uuid.UUID(int=rng.getrandbits(128), version=4)),
            "timestamp": (_START + timedelta(milliseconds=337 * number)).isoformat(timespec="milliseconds"),
            "actor": {"name": f"Learner {learner}", "account": {"homePage": SITE, "name": str(learner + 10)}},
            "verb": {"id": verb, "display": {"en": verb.rpartition("/")[2]}},
            "object": _activity(f"/mod/{kind}/view.php?id={cmid}", kind, f"Sampling and estimation, part {place}"),
            "context": {
                "platform": "Moodle",
                "language": "en",
                "registration": str(uuid.UUID(int=rng.getrandbits(128), version=4)),
                "extensions": {
                    _INFO: {
                        "http://moodle.org": "4.5.5+ (Build: 20250613)",
                        "event_name": event,
                        "event_function": "\\src\\transformer\\events\\all\\course_module_viewed",
                    }
                },
                "contextActivities": {"parent": parents, "category": [_activity("", "lms", "Example University")]},
            },
        }
        if is_grade:
            raw = rng.randrange(101)
            statement["result"] = {"score": {"raw": raw, "min": 0, "max": 100, "scaled": raw / 50 - 1}}
        yield statement


def encoded(count, **shape):
    return map(msgspec.json.encode, statements(count, **shape))


def write_lines(path, count, **shape):
    with path.open("wb") as file:
        file.writelines(line + b"\n" for line in encoded(count, **shape))
