<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace block_waypost\local;

/**
 * What may be recorded in one course: whom, in which modules, and from when. It remembers, so keep it briefly.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class scope {
    /** @var array By user id, the time from which they may be recorded. */
    private array $since = [];

    /** @var array By module id, the module if it may be recorded and false if not. */
    private array $modules = [];

    /** @var int When the current run began. */
    public readonly int $runstart;

    /**
     * Looks the course up.
     *
     * @param int $courseid
     */
    public function __construct(
        /** @var int The course. */
        public readonly int $courseid,
    ) {
        global $DB;

        $this->runstart = (int) $DB->get_field('block_waypost_course', 'timereset', ['courseid' => $courseid]);
    }

    /**
     * Looks the whole class up at once, ahead of many questions.
     *
     * @return self
     */
    public function preload(): self {
        $students = course::learner_ids($this->courseid, false);
        $this->since += consent::since_for($students) + array_fill_keys($students, PHP_INT_MAX);
        return $this;
    }

    /**
     * Whether something that a user did at some time may be recorded.
     *
     * @param int $userid
     * @param int $time
     * @return bool
     */
    public function covers(int $userid, int $time): bool {
        $this->since[$userid] ??= course::is_student($this->courseid, $userid, false)
            ? consent::since_for([$userid])[$userid] ?? PHP_INT_MAX
            : PHP_INT_MAX;
        return $time >= max($this->since[$userid], $this->runstart);
    }

    /**
     * A module, unless it is anonymous or gone.
     *
     * @param int $cmid
     * @return \cm_info|null
     */
    public function module(int $cmid): ?\cm_info {
        if (!isset($this->modules[$cmid])) {
            $cm = get_fast_modinfo($this->courseid, -1)->cms[$cmid] ?? null;
            $this->modules[$cmid] = $cm && !$cm->deletioninprogress && !anonymity::applies($cm) ? $cm : false;
        }
        return $this->modules[$cmid] ?: null;
    }

    /**
     * The same, by type and instance.
     *
     * @param string $type
     * @param int $instanceid
     * @return \cm_info|null
     */
    public function instance(string $type, int $instanceid): ?\cm_info {
        return $this->module(get_fast_modinfo($this->courseid, -1)->instances[$type][$instanceid]->id ?? 0);
    }
}
