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
 * What a learner may be sent to.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class access {
    /**
     * The modules that the learner can open from the course page. Anonymous ones are left out, since Waypost would
     * never see them done. The caller checks enrolment, which uservisible does not.
     *
     * @param int $courseid
     * @param int $userid
     * @return \cm_info[] By id.
     */
    public static function candidates(int $courseid, int $userid): array {
        return array_filter(
            array_diff_key(get_fast_modinfo($courseid, $userid)->get_cms(), array_flip(anonymity::cmids($courseid))),
            fn($cm) => $cm->uservisible && $cm->visible && $cm->url && !$cm->is_stealth() && !$cm->deletioninprogress
        );
    }
}
