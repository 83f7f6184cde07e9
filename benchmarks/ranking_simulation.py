"""Simulated courses, from which the default ranker learns what happens within a day.

OULAD is logged by the day and has no titles, so it cannot show sessions, lessons in a classroom or
numbered series. Every course here draws its own habits from wide ranges, so that the ranker learns
to tell them from a course's history rather than to expect one set of them. The ranges were
chosen on the validation windows of the Moodle logs.
"""

import numpy as np

from benchmarks.ranking_courses import DAY, make_run

MINUTE, HOUR, WEEK = 60_000, 3_600_000, 7 * DAY
START = 2500 * WEEK
SERIES = ("Week", "Lecture", "Lab", "Exercises", "Reading", "Quiz", "Tutorial", "Slides", "Activity", "Solutions")
TYPES = ("resource", "resource", "resource", "page", "url", "quiz", "assign", "folder", "forum")


def between(random, low, high):
    return np.exp(random.uniform(np.log(low), np.log(high)))


def _words(random, count):
    return ["".join(random.choice(list("abcdefghiklmnoprstuvw"), 7)) for _ in range(count)]


def _pick(random, weights):
    totals = np.cumsum(weights)
    return int(np.searchsorted(totals, random.random() * totals[-1]))


class TaughtCourse:
    """Weekly material, lessons at fixed hours, private study, and revision before tests."""

    def __init__(self, random):
        self.random = random
        self.weeks = int(random.integers(7, 17))
        self._write_material()
        self.tests = random.uniform(3, self.weeks + 1, random.integers(1, 5))
        self.in_order, self.backwards = between(random, 2.5, 50), random.uniform(0.1, 0.6)
        self.in_series, self.revisiting = between(random, 1.5, 100), between(random, 0.08, 0.9)
        self.pause, self.length = between(random, 0.45, 7) * MINUTE, between(random, 1.3, 3.5)
        self.memory, self.stray = between(random, 0.3, 2), between(random, 0.005, 0.08)
        self.previewing = random.choice([0, 0, 0, 0, 0.05, 0.2])
        self.focus = random.uniform(0.3, 1.1)  # how far a step to a neighbour depends on its being current
        self.resuming = between(random, 0.003, 0.06)  # the pull of where the last session ended
        self.whim, self.haste = random.uniform(0, 0.8), between(random, 0.02, 0.25)
        self.attention, self.lingering = between(random, 1.5, 10), between(random, 0.3, 8)  # in a lesson, and after it
        self.checking = random.choice([0, 0, 0.3, 0.7])  # how much of what they release the teacher opens
        self.views, self.taught = [], []
        self._stir_interest()

    def _write_material(self):
        random, rows = self.random, []
        count = int(random.integers(2, 7))
        names, types = random.choice(SERIES, count, replace=False), random.choice(TYPES, count)
        appeal = np.append(1, np.exp(-random.exponential(1.1, count - 1)))
        per_week = np.append(random.uniform(0.4, 1), random.uniform(0.1, 1.45, count - 1))
        numbered = random.random(count) < 0.65
        for _ in range(random.integers(1, 6)):
            rows.append((0, count, random.choice(TYPES), " ".join(_words(random, 2)), between(random, 0.02, 1)))
        for week in range(self.weeks):
            topic = _words(random, 3)
            for series in range(count):
                many = random.poisson(per_week[series]) if per_week[series] > 1 else random.random() < per_week[series]
                for _ in range(int(many)):
                    words = [*random.choice(topic, random.integers(0, 2)), *_words(random, 1)]
                    words = words[: random.integers(0, 3)] if numbered[series] else words
                    title = " ".join([f"{names[series]} {week + 1}"] * int(numbered[series]) + words)
                    rows.append((week, series, types[series], title, appeal[series] * random.lognormal(0, 0.6)))
        for _ in range(random.integers(0, 5)):  # a briefing or a form, wanted by all for a while
            week = random.integers(self.weeks)
            rows.append((week, count, random.choice(TYPES), " ".join(_words(random, 2)), between(random, 0.2, 8)))
        rows.sort(key=lambda row: row[0])
        week, self.series, self.types, self.titles, appeal = map(np.array, zip(*rows, strict=True))
        self.appeal = appeal * np.where(random.random(len(rows)) < between(random, 0.02, 0.25), 0.01, 1)
        breaks = np.cumsum(random.choice([0, 1, -0.6], self.weeks, p=[0.8, 0.12, 0.08]))
        self.release = week + breaks[week] + (random.random(len(rows)) < 0.3) * random.exponential(0.6, len(rows))
        self.life = np.where(
            self.series == count, random.lognormal(0.5, 1, len(rows)), random.lognormal(0, 0.4, len(rows))
        )
        self.hidden = self.release + np.where(random.random(len(rows)) < 0.06, random.exponential(1.5, len(rows)), 99)
        # The catalogue's order is not always the page's: what was added later has a later id.
        late = (random.random(len(rows)) < random.choice([0, 0.1, 0.2, 0.3])) | (self.series == count) & (week > 0)
        late |= (random.random(count + 1) < 0.15)[self.series]
        blurred = np.arange(len(rows)) + random.normal(0, random.choice([0.01, 0.5, 1.5, 3]), len(rows))
        self.order = np.argsort(blurred + 1e4 * late * (random.random() < 0.75))

    def _stir_interest(self):
        """A message or a task sends the class to one resource for hours or days, most often to a new one."""
        random, count = self.random, int(between(self.random, 0.7, 4) * self.weeks)
        self.stirred = random.choice(len(self.appeal), count, p=self.appeal**0.7 / (self.appeal**0.7).sum())
        self.stirred_at = (self.release[self.stirred] + random.lognormal(-0.7, 1.5, count)) * WEEK
        self.stirred_for = between(random, 0.15, 1.5) * DAY * random.lognormal(0, 1, count)
        self.stirred_by = between(random, 1, 30) * random.lognormal(0, 1, count)

    def run(self):
        random = self.random
        hours = random.integers(0, 5, (2, 3)) * DAY + random.integers(8, 20, (2, 3)) * HOUR
        lessons, groups = random.choice([0, 1, 1, 2, 2, 3]), random.integers(1, 3)
        attendance, study, revision = random.uniform(0.2, 0.9), between(random, 0.2, 2), between(random, 0.3, 2.5)
        heed = random.uniform(0, 0.35)
        led, laggards, notified = {}, random.uniform(0, 0.5), random.choice([0, 0.1, 0.4])
        for learner in range(int(between(random, 6, 120))):
            diligence, lag = random.lognormal(0, 0.6), random.exponential(3 if random.random() < laggards else 0.3)
            sessions = [
                (random.uniform(0, self.weeks + 2) * WEEK, "study")
                for _ in range(random.poisson(study * diligence * self.weeks))
            ]
            news = self.release[random.random(len(self.appeal)) < notified * np.minimum(self.appeal / 3, 2) * diligence]
            sessions += [(week * WEEK + random.lognormal(np.log(DAY / 2), 1.5), "news") for week in news]
            heeded = random.random(len(self.stirred)) < heed * diligence * np.minimum(self.stirred_by / 6, 1.5)
            sessions += [(time, "news") for time in (self.stirred_at + random.exponential(self.stirred_for))[heeded]]
            for test in self.tests:
                times = test * WEEK - random.exponential(DAY, random.poisson(revision * diligence))
                sessions += [(time, "revision") for time in times]
            for week in range(self.weeks + 1):
                for hour in hours[learner % groups, :lessons]:
                    if random.random() < attendance * min(diligence, 1.2):
                        sessions.append((week * WEEK + hour, "lesson"))
            self._study(learner, sorted(sessions), lag, led)
        for resource in np.flatnonzero(random.random(len(self.appeal)) < self.checking):
            self.views.append((self.release[resource] * WEEK + random.exponential(HOUR), -1, resource))
        times, learners, resources = np.array(self.views, np.int64).T
        times = START + times // (unit := random.choice([1000, MINUTE, MINUTE])) * unit
        return make_run(
            times, learners, np.argsort(self.order)[resources], self.types[self.order], self.titles[self.order]
        )

    def _study(self, learner, sessions, lag, led):
        random, places = self.random, np.arange(len(self.appeal))
        taste = self.appeal * random.lognormal(0, 0.7, self.series.max() + 1)[self.series]
        taste *= random.lognormal(0, self.whim, len(places))
        fresh, in_order, here = np.ones(len(places)), self.in_order * random.lognormal(0, 0.7), None
        for time, kind in sessions:
            age = time / WEEK - self.release
            visible = (
                np.where(age >= 0, 1, self.previewing * np.exp(np.minimum(age, 0) / 2)) * (time / WEEK < self.hidden)
                + 1e-6
            )
            behind = 0 if kind == "news" else np.where(self.series == self.series[0], 0, min(lag, 0.7 * time / WEEK))
            current = np.exp(-np.abs(age - behind) / (self.memory * self.life)) + self.stray
            length, hurried = self.length, random.random() < self.haste * (4 if kind == "revision" else 1)
            if kind == "revision":
                current, length = np.exp(-np.abs(age - random.uniform(0, 7)) / 3), 2 * length
            elif kind == "lesson":
                if time not in led:
                    now = self.appeal * visible * (np.exp(-np.abs(age) / 0.5) + 1e-3)
                    attention = between(random, 1, 40) * self.attention
                    led[time] = _pick(random, now), random.exponential(25 * MINUTE), attention
                    self.taught.append((time, led[time][0]))
                shown, delay, attention = led[time]
                current[shown] += attention / max(self.appeal[shown], 0.1) / 3
                time += delay + random.exponential(20 * MINUTE / attention**0.6)
            since = (time - self.stirred_at) / self.stirred_for
            stir = np.bincount(self.stirred, self.stirred_by * np.exp(-np.abs(since)) * (since > 0), len(places))
            for when, shown in self.taught:
                if 0 < time - when < 4 * DAY:
                    stir[shown] += self.lingering * np.exp((when - time) / DAY)
            wanted, back = (taste * current + stir) * visible, self.backwards * (6 if random.random() < 0.12 else 0.7)
            for step in range(random.geometric(1 / (length * (3 if hurried else 1)))):
                weights = wanted * fresh / (wanted @ fresh)
                if here is not None:
                    ahead, able = places - here, np.sqrt(taste) * visible * fresh ** (2 if hurried else 1)
                    near = 0.35 ** (np.abs(ahead) - 1.0) * np.where(ahead > 0, 1, back)
                    mates = self.series == self.series[here]
                    hops = np.abs(np.cumsum(mates) - np.cumsum(mates)[here])
                    onward = mates * 0.25 ** (hops - 1.0) * np.where(ahead > 0, 1, back)
                    able *= (wanted / taste / (wanted / taste).mean()) ** (self.focus * (0.3 if hurried else 1))
                    pull = able * (in_order * near + self.in_series * onward) * (ahead != 0) / 5
                    weights = weights + pull * (self.resuming if step == 0 else 3 if hurried else 1)
                here = _pick(random, weights)
                fresh[here] = min(self.revisiting * (0.3 + self.appeal[here]), 1)
                wanted[here] *= 0.3
                self.views.append((time, learner, here))
                time += random.lognormal(np.log(MINUTE / 5 if hurried else self.pause), 1.5)


def library(random):
    """Self-paced series of lessons, for learners who come and go over years."""
    lengths = random.geometric(1 / between(random, 4, 25), int(between(random, 10, 70)))
    series = np.repeat(np.arange(len(lengths)), lengths)
    size, span = len(series), between(random, 200, 1500) * DAY
    subjects = random.integers(0, max(2, len(lengths) // 4), len(lengths))[series]
    names, common = _words(random, subjects.max() + 1), _words(random, size // 2 + 2)
    titles = np.array([" ".join([*random.choice(common, 2), *[names[s]] * (random.random() < 0.4)]) for s in subjects])
    step = np.arange(size) - np.searchsorted(series, series)
    release = np.sort(random.uniform(-0.7, 1, len(lengths)))[series] * span
    appeal = random.lognormal(0, 1.2, len(lengths))[series] * random.lognormal(0, 0.8, size)
    appeal *= (1 + step) ** -random.uniform(0.5, 1.5)
    onward, stay, life = random.uniform(0.3, 0.85), random.uniform(0.4, 0.8), between(random, 0.1, 2) * span
    views = []
    for learner in range(int(between(random, 100, 1500))):
        time, here, fresh = random.uniform(0, span), None, np.ones(size)
        taste = appeal * random.lognormal(0, 1, subjects.max() + 1)[subjects]
        keen = random.lognormal(0, 0.8)
        for _ in range(random.geometric(1 / (1 + 0.7 * keen))):
            wanted = taste * np.where(time >= release, np.exp(-np.abs(time - release) / life), 1e-9)
            for visit in range(random.geometric(1 / (1 + keen * stay / (1 - stay)))):
                weights = wanted * fresh / (wanted @ fresh)
                if here is not None:
                    ahead = np.arange(size) - here
                    near = (series == series[here]) * (ahead != 0) * fresh * np.sqrt(appeal / appeal[here]) ** 0.5
                    near *= ((ahead == 1) + 0.15 / np.maximum(np.abs(ahead), 1)) * np.where(ahead > 0, 1, 0.5)
                    akin = weights * (subjects == subjects[here])
                    pull = near * onward / (1 - onward) * 2 * keen**0.5 + akin / (akin.sum() + 0.01)
                    weights = weights + pull * (1 if visit else 0.3)
                here = _pick(random, weights)
                fresh[here] = 0.3
                views.append((time, learner, here))
                time += random.lognormal(np.log(2 * MINUTE), 1.2)
            time += random.lognormal(np.log(3 * DAY), 2)
    times, learners, resources = np.array(views, np.int64).T
    order = np.argsort(np.arange(size) + (random.random(size) < random.uniform(0, 0.4)) * random.normal(0, 30, size))
    types = random.choice(TYPES[2:5], len(lengths), p=[0.8, 0.1, 0.1])[series]
    return make_run(START + times // 1000 * 1000, learners, np.argsort(order)[resources], types[order], titles[order])


def in_sessions(run, random):
    """A course logged by the day, with each learner's day spread over a session that is partly in course order."""
    pause, disorder, columns = between(random, 0.5, 5) * MINUTE, between(random, 0.02, 1) * len(run.domain), []
    for learner, timeline in enumerate(run.timelines.values()):
        days, day = np.unique(timeline["time"], return_inverse=True)
        direction = random.choice([1, -1], len(days), p=[0.8, 0.2])[day]
        order = np.lexsort([direction * timeline["resource"] + random.normal(0, disorder, len(day)), day])
        elapsed = np.cumsum(random.lognormal(np.log(pause), 1.3, len(day)))
        elapsed -= elapsed[np.searchsorted(day, day)]
        times = (days + random.normal(0, 3.5 * HOUR, len(days)))[day] + elapsed
        columns.append([times // MINUTE * MINUTE, np.full(len(day), learner), timeline["resource"][order]])
    types = [resource.type for resource in run.domain.resources]
    return make_run(*np.hstack(columns).astype(np.int64), types, types)
