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
 * Restore of the block.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

require_once($CFG->dirroot . '/blocks/waypost/backup/moodle2/restore_waypost_stepslib.php');

/**
 * Restores the course's setting, and notes which course and modules this one copies.
 */
class restore_waypost_block_task extends restore_default_block_task {
    #[\Override]
    protected function define_my_steps() {
        $this->add_step(new restore_waypost_block_structure_step('waypost_structure', 'waypost.xml'));
    }

    /**
     * Runs once every module is restored, and before Moodle drops its mapping from old ids to new.
     */
    public function after_restore() {
        if (!$this->is_samesite()) {
            return;
        }
        $originals = [];
        foreach ($this->get_info()->activities as $activity) {
            $mapping = restore_dbops::get_backup_ids_record($this->get_restoreid(), 'course_module', $activity->moduleid);
            if (!empty($mapping->newitemid)) {
                $originals[$mapping->newitemid] = (int) $activity->moduleid;
            }
        }
        \block_waypost\local\course_copy::remember($this->get_courseid(), $this->get_info()->original_course_id, $originals);
    }
}
