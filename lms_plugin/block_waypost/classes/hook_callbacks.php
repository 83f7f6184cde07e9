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

namespace block_waypost;

use block_waypost\output\slot;
use block_waypost\student\advice;
use block_waypost\student\placement;
use block_waypost\student\viewer;
use core\hook\output\before_footer_html_generation;

/**
 * Callbacks for Moodle's hooks.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class hook_callbacks {
    /**
     * Leaves a slot for recommendations on the pages that carry them. It makes no call to the backend.
     *
     * @param before_footer_html_generation $hook
     */
    public static function add_slot(before_footer_html_generation $hook): void {
        global $CFG, $USER;

        if (during_initial_install() || isset($CFG->upgraderunning) || !get_config('block_waypost', 'version')) {
            return;
        }
        $page = $hook->renderer->get_page();
        $place = placement::on($page);
        if (!$place || !viewer::is_served($page->course->id)) {
            return;
        }
        $expected = local\consent::allows($USER->id) && !advice::was_paused($page->course->id);
        $hook->add_html($hook->renderer->render(new slot($place, $page->course->id, $page->cm->id ?? 0, $expected)));
    }
}
