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

use block_waypost\local\iri;
use block_waypost\student\activity;
use block_waypost\student\offer;
use block_waypost\student\viewer;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_value;
use invalid_parameter_exception;
use moodle_exception;

/**
 * "Not for me", "I know this" or a rating, given or taken back.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class give_feedback extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'cmid' => new external_value(PARAM_INT, 'The activity'),
            'kind' => new external_value(PARAM_ALPHA, 'One of dismissed, known and rating'),
            'value' => new external_value(PARAM_INT, '1 to say it, 1 to 5 for a rating, or 0 to take it back'),
            'reason' => new external_value(PARAM_ALPHANUMEXT, 'The code of the reason that it was shown with', VALUE_DEFAULT, ''),
        ]);
    }

    /**
     * Saves it, and says what it did.
     *
     * @param int $courseid
     * @param int $cmid
     * @param string $kind
     * @param int $value
     * @param string $reason
     * @return string
     */
    public static function execute(int $courseid, int $cmid, string $kind, int $value, string $reason = ''): string {
        $params = self::validate_parameters(self::execute_parameters(), compact('courseid', 'cmid', 'kind', 'value', 'reason'));
        $viewer = viewer::admit($params['courseid']);
        if (!in_array($kind, ['dismissed', 'known', 'rating']) || $value < 0 || $value > ($kind === 'rating' ? 5 : 1)) {
            throw new invalid_parameter_exception('kind must be dismissed or known (value 0 or 1), or rating (value 0 to 5)');
        }
        $cm = offer::visible($courseid, $viewer->userid)[$cmid] ?? throw new moodle_exception('activityiscurrentlyhidden');

        $viewer->say('/v1/feedback', [
            'resource' => iri::module($cm),
            'kind' => $kind,
            'rating' => $kind === 'rating' && $value ? $value : null,
            'undo' => !$value,
            'reason_code' => $reason,
        ]);
        $a = ['name' => activity::name($cm), 'rating' => $value];
        return get_string($value ? "saved_$kind" : 'saved_undo', 'block_waypost', $a);
    }

    /**
     * Describes the answer.
     *
     * @return external_value
     */
    public static function execute_returns(): external_value {
        return new external_value(PARAM_RAW, 'A confirmation, as plain text');
    }
}
