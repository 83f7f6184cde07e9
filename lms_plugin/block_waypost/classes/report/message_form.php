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

namespace block_waypost\report;

use block_waypost\local\iri;
use block_waypost\local\outbox;
use core\notification;
use core_message\api;
use stdClass;

/**
 * Sends each chosen learner a Moodle message of their own, and marks them as contacted.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class message_form extends learners_form {
    #[\Override]
    protected function add_fields(): void {
        $label = get_string('report_moodle_message', 'block_waypost');
        $this->_form->addElement('textarea', 'text', $label, ['rows' => 8, 'cols' => 60]);
        $this->_form->setType('text', PARAM_RAW_TRIMMED);
        $this->_form->addRule('text', null, 'required');
        $this->_form->addRule('text', null, 'maxlength', api::MESSAGE_MAX_LENGTH);
        $this->_form->addElement('static', 'about', '', get_string('report_moodle_message_about', 'block_waypost'));
    }

    #[\Override]
    public function carry_out(stdClass $data): void {
        global $CFG, $USER;
        require_once($CFG->dirroot . '/message/lib.php');
        $sent = [];
        foreach ($this->userids as $userid) {
            \core_php_time_limit::raise(60);
            $user = \core_user::get_user($userid, '*', MUST_EXIST);
            $text = str_replace('[firstname]', $user->firstname, $data->text);
            if (api::can_send_message($userid, $USER->id) && message_post_message($USER, $user, $text, FORMAT_PLAIN)) {
                $sent[] = $userid;
            }
        }
        if ($sent) {
            // Queued, so that the marks outlive an outage. The next page of the report delivers them.
            $courseid = $this->audience->course->id;
            $marks = ['course' => iri::course($courseid), 'action' => 'contacted', 'learners' => audience::agents($sent)];
            outbox::queue_call('POST', '/v1/report/form', $marks, $courseid);
            notification::success(get_string('report_moodle_message_sent', 'block_waypost', ['count' => count($sent)]));
        }
        if ($refused = array_diff($this->userids, $sent)) {
            $names = ['names' => $this->names($refused)];
            notification::warning(get_string('report_moodle_message_refused', 'block_waypost', $names));
        }
    }
}
