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

use block_waypost\local\config;
use block_waypost\local\course;

/**
 * The block. Adding it turns Waypost on for a course.
 *
 * Boost keeps blocks in a closed drawer, so the recommendations are not here: a hook puts them on the page itself.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class block_waypost extends block_base {
    #[\Override]
    public function has_config() {
        return true;
    }

    /**
     * Sets the title.
     */
    public function init() {
        $this->title = get_string('pluginname', 'block_waypost');
    }

    #[\Override]
    public function applicable_formats() {
        return ['all' => false, 'course-view' => true];
    }

    #[\Override]
    public function instance_create() {
        course::start($this->context->get_course_context()->instanceid);
        return true;
    }

    #[\Override]
    public function get_content() {
        global $OUTPUT, $USER;

        if ($this->content !== null) {
            return $this->content;
        }
        $this->content = (object) ['text' => '', 'footer' => ''];
        $courseid = (int) $this->page->course->id;
        $isteacher = has_capability('block/waypost:viewreport', context_course::instance($courseid));

        if (!config::is_configured()) {
            $this->content->text = $isteacher ? get_string('block_notconfigured', 'block_waypost') : '';
        } else if ($isteacher) {
            $this->content->text = $OUTPUT->render_from_template('block_waypost/block', [
                'text' => get_string('block_teacher', 'block_waypost'),
                'url' => (new moodle_url('/blocks/waypost/report.php', ['id' => $courseid]))->out(false),
                'label' => get_string('nav_report', 'block_waypost'),
            ]);
        } else if (course::is_learner($courseid, $USER->id)) {
            $this->content->text = $OUTPUT->render_from_template('block_waypost/block', [
                'text' => get_string('block_student', 'block_waypost'),
                'url' => (new moodle_url('/blocks/waypost/learning.php', ['id' => $courseid]))->out(false),
                'label' => get_string('learning', 'block_waypost'),
            ]);
        }
        return $this->content;
    }
}
