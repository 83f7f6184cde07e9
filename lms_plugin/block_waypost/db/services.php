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
 * External functions. Each acts for the current user alone.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$functions = [
    'block_waypost_get_panel' => [
        'classname' => \block_waypost\external\get_panel::class,
        'description' => 'The current user\'s recommendations, as HTML.',
        'type' => 'read',
        'capabilities' => 'block/waypost:learn',
        'ajax' => true,
    ],
    'block_waypost_get_learning' => [
        'classname' => \block_waypost\external\get_learning::class,
        'description' => 'What Waypost believes about the current user, as HTML.',
        'type' => 'read',
        'capabilities' => 'block/waypost:learn',
        'ajax' => true,
    ],
    'block_waypost_give_feedback' => [
        'classname' => \block_waypost\external\give_feedback::class,
        'description' => 'Dismiss or rate an activity, or take that back.',
        'type' => 'write',
        'capabilities' => 'block/waypost:learn',
        'ajax' => true,
        'services' => [MOODLE_OFFICIAL_MOBILE_SERVICE],
    ],
    'block_waypost_correct_belief' => [
        'classname' => \block_waypost\external\correct_belief::class,
        'description' => 'Correct a habit, preference or topic, or take that back.',
        'type' => 'write',
        'capabilities' => 'block/waypost:learn',
        'ajax' => true,
        'services' => [MOODLE_OFFICIAL_MOBILE_SERVICE],
    ],
    'block_waypost_answer_notice' => [
        'classname' => \block_waypost\external\answer_notice::class,
        'description' => 'Turn Waypost on or off for the current user.',
        'type' => 'write',
        'capabilities' => 'block/waypost:learn',
        'ajax' => true,
        'services' => [MOODLE_OFFICIAL_MOBILE_SERVICE],
    ],
    'block_waypost_record_shown' => [
        'classname' => \block_waypost\external\record_shown::class,
        'description' => 'Note which recommendations the current user saw.',
        'type' => 'write',
        'capabilities' => 'block/waypost:learn',
        'ajax' => true,
        'services' => [MOODLE_OFFICIAL_MOBILE_SERVICE],
    ],
];
