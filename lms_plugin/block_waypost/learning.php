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
 * "My learning": a student sees and corrects what Waypost believes about them.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use block_waypost\output\slot;
use block_waypost\student\viewer;

require(__DIR__ . '/../../config.php');

$course = get_course(required_param('id', PARAM_INT));
$PAGE->set_url(viewer::learning_url($course->id));
require_login($course, false);
if (!viewer::is_served($course->id)) {
    throw new moodle_exception('student_notserved', 'block_waypost', course_get_url($course));
}

$title = get_string('learning', 'block_waypost');
$PAGE->set_pagelayout('incourse');
$PAGE->add_body_class('limitedwidth');
$PAGE->set_title($title . moodle_page::TITLE_SEPARATOR . $PAGE->context->get_context_name(false));
$PAGE->set_heading($course->fullname);
$PAGE->set_secondary_active_tab('waypostlearning');

echo $OUTPUT->header();
echo $OUTPUT->heading($title);
echo $OUTPUT->render(new slot('learning', $course->id));
echo $OUTPUT->footer();
