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

namespace block_waypost\external;

use block_waypost\output\panel;
use block_waypost\student\viewer;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_value;

/**
 * The current user's recommendations.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_panel extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'cmid' => new external_value(PARAM_INT, 'The activity that they are on, or 0 for the course page', VALUE_DEFAULT, 0),
        ]);
    }

    /**
     * Renders them.
     *
     * @param int $courseid
     * @param int $cmid
     * @return string
     */
    public static function execute(int $courseid, int $cmid = 0): string {
        global $OUTPUT;

        $params = self::validate_parameters(self::execute_parameters(), compact('courseid', 'cmid'));
        $viewer = viewer::admit($params['courseid']);
        return $OUTPUT->render(new panel($viewer, $params['cmid']));
    }

    /**
     * Describes the answer.
     *
     * @return external_value
     */
    public static function execute_returns(): external_value {
        return new external_value(PARAM_RAW, 'HTML');
    }
}
