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

namespace block_waypost\student;

use block_waypost\local\catalogue;
use cm_info;
use core_component;
use renderer_base;

/**
 * How an activity is shown. Names are plain text, which templates escape.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class activity {
    /**
     * An activity's name as the course page shows it.
     *
     * @param cm_info $cm
     * @return string
     */
    public static function name(cm_info $cm): string {
        return catalogue::name($cm->name, $cm->context);
    }

    /**
     * An activity's name, link and icon, for templates.
     *
     * @param cm_info $cm
     * @param renderer_base $output
     * @param int|null $chapterid The chapter to link to, if the activity is a book that shows it.
     * @return array
     */
    public static function export(cm_info $cm, renderer_base $output, ?int $chapterid = null): array {
        global $DB;

        $url = new \moodle_url($cm->url);
        $chapter = '';
        if ($chapterid && $cm->modname === 'book') {
            $title = $DB->get_field('book_chapters', 'title', ['id' => $chapterid, 'bookid' => $cm->instance, 'hidden' => 0]);
            if ($title !== false) {
                $url->param('chapterid', $chapterid);
                $chapter = get_string('list_chapter', 'block_waypost', catalogue::name($title, $cm->context));
            }
        }
        $icon = $cm->get_icon_url($output);
        return [
            'cmid' => (int) $cm->id,
            'name' => self::name($cm),
            'chapter' => $chapter,
            'url' => $url->out(false),
            'modname' => $cm->modname,
            'type' => (string) $cm->modfullname,
            'icon' => $icon->out(false),
            'filtericon' => (bool) $icon->get_param('filtericon'),
            'purpose' => plugin_supports('mod', $cm->modname, FEATURE_MOD_PURPOSE, MOD_PURPOSE_OTHER),
            'branded' => (bool) component_callback('mod_' . $cm->modname, 'is_branded', [], false),
        ];
    }

    /**
     * The plural name of a kind of activity.
     *
     * @param string $modname
     * @return string|null Null if this site has no such kind.
     */
    public static function kind(string $modname): ?string {
        return isset(core_component::get_plugin_list('mod')[$modname]) ? get_string('modulenameplural', $modname) : null;
    }
}
