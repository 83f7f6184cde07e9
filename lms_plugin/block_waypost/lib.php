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

/**
 * Callbacks that Moodle finds by name.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use block_waypost\local\course;
use block_waypost\student\viewer;

/**
 * Links students to "My learning" and teachers to the report, also in courses that use Waypost without the block.
 *
 * @param navigation_node $navigation
 * @param stdClass $course
 * @param context_course $context
 */
function block_waypost_extend_navigation_course(navigation_node $navigation, stdClass $course, context_course $context): void {
    if (viewer::is_served($course->id)) {
        $url = viewer::learning_url($course->id);
        $navigation->add(get_string('learning', 'block_waypost'), $url, navigation_node::TYPE_SETTING, null, 'waypostlearning');
    }
    if (has_capability('block/waypost:viewreport', $context) && course::uses_waypost($course->id)) {
        ($navigation->get('coursereports') ?: $navigation)->add(
            get_string('nav_report', 'block_waypost'),
            new moodle_url('/blocks/waypost/report.php', ['id' => $course->id]),
            navigation_node::TYPE_SETTING,
            null,
            'waypostreport',
            new pix_icon('i/report', ''),
        );
    }
}

/**
 * Adds the connection to the site's status report.
 *
 * @return \core\check\check[]
 */
function block_waypost_status_checks(): array {
    return [new \block_waypost\check\connection()];
}
