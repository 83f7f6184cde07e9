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

namespace block_waypost\student;

use block_waypost\local\access;
use block_waypost\local\catalogue;
use block_waypost\local\iri;
use cm_info;
use stdClass;

/**
 * What one learner may be pointed to now. It limits what the backend is asked for, and checks what it answers.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class offer {
    /** @var cm_info[] The activities that they can use, by id, in course order. */
    public readonly array $modules;

    /** @var string[] Each one's state, a constant of the attempts class, by id. */
    private array $states = [];

    /**
     * Works out the offer.
     *
     * @param stdClass $course
     * @param int $userid
     */
    public function __construct(stdClass $course, int $userid) {
        $attempts = new attempts($course->id, $userid);
        $modules = [];
        foreach (self::visible($course->id, $userid) as $cm) {
            $state = $attempts->state($cm);
            if ($state !== attempts::SHUT) {
                $modules[$cm->id] = $cm;
                $this->states[$cm->id] = $state;
            }
        }
        $this->modules = $modules;
    }

    /**
     * The activities that may be named to a learner, whether or not they are open for work.
     *
     * @param int $courseid
     * @param int $userid
     * @return cm_info[] By id, in course order.
     */
    public static function visible(int $courseid, int $userid): array {
        $ordered = catalogue::modules(get_fast_modinfo($courseid, $userid));
        $candidates = array_intersect_key($ordered, access::candidates($courseid, $userid));
        return array_filter($candidates, fn(cm_info $cm) => !self::is_for_other_groups($cm, $userid));
    }

    /**
     * The offer as fields of a recommendation request.
     *
     * @return array
     */
    public function request(): array {
        $iris = array_map(iri::module(...), $this->modules);
        $in = fn(string $state) => array_map(fn(int $cmid) => $iris[$cmid], array_keys($this->states, $state, true));
        return ['candidates' => array_values($iris), 'attempting' => $in(attempts::UNDER_WAY), 'no_retry' => $in(attempts::SPENT)];
    }

    /**
     * Whether the learner may start an activity, or have another go at it.
     *
     * @param int $cmid
     * @return bool
     */
    public function is_open(int $cmid): bool {
        return ($this->states[$cmid] ?? null) === attempts::OPEN;
    }

    /**
     * Whether the learner is in the middle of an attempt at an activity.
     *
     * @param int $cmid
     * @return bool
     */
    public function is_under_way(int $cmid): bool {
        return ($this->states[$cmid] ?? null) === attempts::UNDER_WAY;
    }

    /**
     * Whether an activity is kept to the separate groups of a grouping that the learner is not in.
     *
     * Moodle lists such an activity for everyone unless the teacher has also added a restriction.
     *
     * @param cm_info $cm
     * @param int $userid
     * @return bool
     */
    private static function is_for_other_groups(cm_info $cm, int $userid): bool {
        return $cm->groupingid && $cm->effectivegroupmode == SEPARATEGROUPS
            && empty(groups_get_user_groups($cm->course, $userid, true)[$cm->groupingid]);
    }
}
