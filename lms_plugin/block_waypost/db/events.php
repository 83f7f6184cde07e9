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
 * Event observers. None of them calls the backend.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

// These write in the event's own transaction, so that the work and its statement are kept or lost together.
$observers = [
    ['eventname' => '\core\event\course_reset_started', 'callback' => '\block_waypost\observer::course_reset_started'],
    ['eventname' => '\core\event\course_content_deleted', 'callback' => '\block_waypost\observer::course_content_deleted'],
    ['eventname' => '\core\event\course_deleted', 'callback' => '\block_waypost\observer::course_deleted'],
    ['eventname' => '\core\event\course_restored', 'callback' => '\block_waypost\observer::course_restored'],
    ['eventname' => '\core\event\user_deleted', 'callback' => '\block_waypost\observer::user_deleted'],
];
foreach (\block_waypost\local\recorder::EVENTS as $eventname => $unused) {
    $observers[] = ['eventname' => $eventname, 'callback' => '\block_waypost\observer::learning'];
}

// These wait for the commit: a long enrolment sync would otherwise hold the course's row against its learners.
$observers[] = [
    'eventname' => '\core\event\user_updated',
    'callback' => '\block_waypost\observer::user_updated',
    'internal' => false,
];
foreach (\block_waypost\local\catalogue_sync::EVENTS as $eventname) {
    $observers[] = ['eventname' => $eventname, 'callback' => '\block_waypost\observer::course_edited', 'internal' => false];
}
