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

namespace block_waypost\output;

use block_waypost\student\viewer;

/**
 * Content for the Moodle app.
 *
 * The app compiles what it is sent as an Angular template, which would run a title holding braces. So the templates
 * hold only language strings, and everything else travels beside them as data.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class mobile {
    /**
     * Limits the tab to the courses where the user is a learner and Waypost is in use.
     *
     * @return array
     */
    public static function init(): array {
        $courses = array_values(array_filter(array_keys(enrol_get_my_courses()), viewer::is_served(...)));
        return $courses ? ['restrict' => ['courses' => $courses]] : ['disabled' => true];
    }

    /**
     * The two lists.
     *
     * @param array $args With the courseid.
     * @return array
     */
    public static function course_tab(array $args): array {
        global $PAGE;

        $viewer = viewer::admit((int) $args['courseid']);
        $panel = (new panel($viewer))->export_for_template($PAGE->get_renderer('core'));
        $panel['shown'] = array_map(
            fn(array $item) => ['cmid' => $item['cmid'], 'reason' => $item['reasoncode']],
            array_merge(...array_column($panel['lists'], 'items')),
        );
        return self::content('tab', $viewer, $panel);
    }

    /**
     * "My learning".
     *
     * @param array $args With the courseid.
     * @return array
     */
    public static function learning(array $args): array {
        global $PAGE;

        $viewer = viewer::admit((int) $args['courseid']);
        return self::content('learning', $viewer, (new learning($viewer))->export_for_template($PAGE->get_renderer('core')));
    }

    /**
     * An answer in the form that the app expects.
     *
     * @param string $template
     * @param viewer $viewer
     * @param array $data
     * @return array
     */
    private static function content(string $template, viewer $viewer, array $data): array {
        global $OUTPUT;

        $html = $OUTPUT->render_from_template("block_waypost/mobile/$template", ['courseid' => (int) $viewer->course->id]);
        return ['templates' => [['id' => 'main', 'html' => $html]], 'otherdata' => ['view' => json_encode($data)]];
    }
}
