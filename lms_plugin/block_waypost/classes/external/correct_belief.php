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

use block_waypost\student\viewer;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_value;
use invalid_parameter_exception;

/**
 * A learner overrules what Waypost believes about them, or takes that back.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class correct_belief extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'kind' => new external_value(PARAM_ALPHA, 'One of habit, preference and mastery'),
            'name' => new external_value(PARAM_RAW, 'The habit, kind of material or topic'),
            'value' => new external_value(PARAM_FLOAT, 'From 0 to 1; leave it out to take a correction back', VALUE_DEFAULT, null),
        ]);
    }

    /**
     * Saves it.
     *
     * @param int $courseid
     * @param string $kind
     * @param string $name
     * @param float|null $value
     */
    public static function execute(int $courseid, string $kind, string $name, ?float $value = null): void {
        $params = self::validate_parameters(self::execute_parameters(), compact('courseid', 'kind', 'name', 'value'));
        $viewer = viewer::admit($params['courseid']);
        if (!in_array($kind, ['habit', 'preference', 'mastery']) || ($value !== null && ($value < 0 || $value > 1))) {
            throw new invalid_parameter_exception('kind must be habit, preference or mastery, and value from 0 to 1');
        }
        $viewer->say('/v1/corrections', ['kind' => $kind, 'name' => $name, 'value' => $value]);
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
