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
 * Reads waypost.xml.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class restore_waypost_block_structure_step extends restore_structure_step {
    #[\Override]
    protected function define_structure() {
        return [new restore_path_element('waypost', '/block/waypost')];
    }

    /**
     * Restores the pass mark.
     *
     * @param array $data
     */
    public function process_waypost($data) {
        \block_waypost\local\course_copy::inherit_pass_mark($this->get_courseid(), $data['passmark']);
    }
}
