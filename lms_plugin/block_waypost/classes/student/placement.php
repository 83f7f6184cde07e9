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

use moodle_page;

/**
 * Which pages carry recommendations. It is a list of those that do, so that no attempt page can be forgotten.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class placement {
    /** @var string Above the course's content. */
    public const COURSE = 'course';

    /** @var string Under an activity, or under a section that has a page of its own. */
    public const ACTIVITY = 'activity';

    /** @var int The page number that Moodle gives to the end of a lesson. */
    private const END_OF_LESSON = -9;

    /**
     * Where on a page the recommendations go.
     *
     * @param moodle_page $page
     * @return string|null A constant of this class, or null for nowhere.
     */
    public static function on(moodle_page $page): ?string {
        if (!in_array($page->pagelayout, ['course', 'incourse']) || !$page->has_set_url() || $page->course->id == SITEID) {
            return null;
        }
        $is = fn(string $path) => $page->url->compare(new \moodle_url($path), URL_MATCH_BASE);
        if (!$page->cm) {
            return $is('/course/view.php') ? self::COURSE : ($is('/course/section.php') ? self::ACTIVITY : null);
        }
        $modname = $page->cm->modname;
        $shown = match ($modname) {
            // A lesson asks its questions on its view page.
            'lesson' => $is('/mod/lesson/view.php') && $page->url->get_param('pageid') == self::END_OF_LESSON,
            default => in_array($page->pagetype, ["mod-$modname-view", 'mod-quiz-review', 'mod-forum-discuss']),
        };
        return $shown ? self::ACTIVITY : null;
    }
}
