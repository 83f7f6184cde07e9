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
 * The instructor's report: its pages, its downloads and its forms.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use block_waypost\local\course;
use block_waypost\report\actions;
use block_waypost\report\audience;
use block_waypost\report\page;

require(__DIR__ . '/../../config.php');

$course = get_course(required_param('id', PARAM_INT));
$query = page::query();
$PAGE->set_url(page::url($course->id, $query));
require_login($course, false);
require_capability('block/waypost:viewreport', $PAGE->context);
if (!course::uses_waypost($course->id)) {
    throw new moodle_exception('error_notused', 'block_waypost', course_get_url($course));
}
$audience = new audience($course);

$title = get_string('nav_report', 'block_waypost');
$PAGE->set_pagelayout('report');
$PAGE->set_title($title . moodle_page::TITLE_SEPARATOR . $PAGE->context->get_context_name(false));
$PAGE->set_heading($course->fullname);
navigation_node::override_active_url(page::url($course->id));

if ($action = optional_param('action', '', PARAM_ALPHAEXT)) {
    require_sesskey();
    (new actions($audience, $PAGE->url))->carry_out($action);
} else if ($sheet = optional_param('sheet', '', PARAM_ALPHA)) {
    (new page($audience, $query))->download($sheet);
} else {
    (new page($audience, $query))->show();
}
