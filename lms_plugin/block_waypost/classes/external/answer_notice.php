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

use block_waypost\local\consent;
use block_waypost\student\viewer;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_value;
use invalid_parameter_exception;

/**
 * The learner's answer to the notice. It holds for every course on the site.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class answer_notice extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'answer' => new external_value(PARAM_ALPHA, 'One of on, off and seen (read, with no choice made)'),
        ]);
    }

    /**
     * Saves it.
     *
     * @param int $courseid
     * @param string $answer
     */
    public static function execute(int $courseid, string $answer): void {
        $params = self::validate_parameters(self::execute_parameters(), compact('courseid', 'answer'));
        $viewer = viewer::admit($params['courseid']);
        $viewer->require_in_person();
        if (!in_array($answer, ['on', 'off', 'seen'])) {
            throw new invalid_parameter_exception('answer must be on, off or seen');
        }
        consent::mark_notice_seen($viewer->userid);
        if ($answer !== 'seen') {
            consent::set($viewer->userid, $answer === 'on');
        }
    }

    /**
     * Describes the answer.
     *
     * @return null
     */
    public static function execute_returns() {
        return null;
    }
}
