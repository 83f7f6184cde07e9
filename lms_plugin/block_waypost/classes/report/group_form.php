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

use stdClass;

/**
 * Makes a Moodle group of the chosen learners, which they cannot see.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class group_form extends learners_form {
    #[\Override]
    protected function add_fields(): void {
        $this->_form->addElement('text', 'groupname', get_string('groupname', 'group'), ['size' => 40, 'maxlength' => 254]);
        $this->_form->setType('groupname', PARAM_TEXT);
        $this->_form->addRule('groupname', null, 'required');
        $this->_form->addRule('groupname', null, 'maxlength', 254);
        $this->_form->addElement('static', 'about', '', get_string('report_moodle_group_about', 'block_waypost'));
    }

    #[\Override]
    public function validation($data, $files): array {
        $name = trim($data['groupname']);
        $taken = groups_get_group_by_name($this->audience->course->id, $name);
        return $taken ? ['groupname' => get_string('groupnameexists', 'group', s($name))] : [];
    }

    #[\Override]
    public function carry_out(stdClass $data): void {
        global $CFG, $DB;
        require_once($CFG->dirroot . '/group/lib.php');
        $name = trim($data->groupname);
        $transaction = $DB->start_delegated_transaction();
        $groupid = groups_create_group((object) [
            'courseid' => $this->audience->course->id,
            'name' => $name,
            'visibility' => GROUPS_VISIBILITY_NONE,
            'participation' => 0,
            'enablemessaging' => 0,
        ]);
        foreach ($this->userids as $userid) {
            \core_php_time_limit::raise(60);
            groups_add_member($groupid, $userid);
        }
        $transaction->allow_commit();
        $made = ['name' => s($name), 'count' => count($this->userids)];
        \core\notification::success(get_string('report_moodle_group_made', 'block_waypost', $made));
    }
}
