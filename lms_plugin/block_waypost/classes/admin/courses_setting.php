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

namespace block_waypost\admin;

use block_waypost\local\config;
use lang_string;

/**
 * The courses that use Waypost without having the block: all of them, or those in chosen categories.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class courses_setting extends \core_admin\local\settings\autocomplete {
    /**
     * Names the setting and lists the categories.
     */
    public function __construct() {
        $choices = [config::ALL_COURSES => get_string('setting_courses_all', 'block_waypost')];
        if (!during_initial_install()) {
            $choices += \core_course_category::make_categories_list();
        }
        parent::__construct(
            'block_waypost/courses',
            new lang_string('setting_courses', 'block_waypost'),
            new lang_string('setting_courses_desc', 'block_waypost'),
            [],
            $choices,
            ['manageurl' => false]
        );
    }
}
