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
use block_waypost\local\outbox;
use block_waypost\student\offer;
use block_waypost\student\viewer;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;

/**
 * Notes the recommendations that came into the learner's view, for the teacher's figures on uptake.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class record_shown extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'items' => new external_multiple_structure(new external_single_structure([
                'cmid' => new external_value(PARAM_INT, 'The activity'),
                'reason' => new external_value(PARAM_ALPHANUMEXT, 'The code of the reason that it was shown with'),
            ])),
        ]);
    }

    /**
     * Queues them. No call is made to the backend now.
     *
     * @param int $courseid
     * @param array[] $items
     */
    public static function execute(int $courseid, array $items): void {
        $params = self::validate_parameters(self::execute_parameters(), compact('courseid', 'items'));
        $viewer = viewer::admit($params['courseid']);
        if (!$viewer->in_person() || !$viewer->takes_part()) {
            return;
        }
        $reasons = array_column($params['items'], 'reason', 'cmid');
        $shown = [];
        foreach (array_intersect_key(offer::visible($courseid, $viewer->userid), $reasons) as $cmid => $cm) {
            if (get_string_manager()->string_exists("reason_$reasons[$cmid]", 'block_waypost')) {
                $shown[] = [
                    'learner' => iri::agent($viewer->userid),
                    'resource' => iri::module($cm),
                    'reason_code' => $reasons[$cmid],
                    'at' => gmdate(DATE_ATOM),
                ];
            }
        }
        if ($shown) {
            $body = ['course' => iri::course($courseid), 'shown' => $shown];
            outbox::queue_call('POST', '/v1/impressions', $body, $courseid, $viewer->userid);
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
