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

use block_waypost\student\advice;
use block_waypost\student\viewer;
use renderable;
use renderer_base;
use templatable;

/**
 * The recommendations on the course page, or the next step under an activity.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class panel implements renderable, templatable {
    /** @var int The most items in each list on the course page. */
    private const ON_COURSE = 3;

    /**
     * Constructor.
     *
     * @param viewer $viewer
     * @param int $cmid The activity that it goes under, or zero for the course page.
     */
    public function __construct(
        /** @var viewer Who reads it. */
        private readonly viewer $viewer,
        /** @var int The activity that it goes under, or zero. */
        private readonly int $cmid = 0,
    ) {
    }

    #[\Override]
    public function export_for_template(renderer_base $output): array {
        $notice = new notice($this->viewer);
        $advice = new advice($this->viewer, $this->cmid ? 1 : self::ON_COURSE, $this->cmid);
        $interactive = $this->viewer->in_person() && !$advice->is_fallback();

        $lists = [];
        // Mending a mistake comes before going on.
        foreach (['review', 'next'] as $list) {
            if ($items = $advice->export($list, $output)) {
                $lists[] = [
                    'list' => $list,
                    'title' => get_string("list_$list", 'block_waypost'),
                    'items' => array_map(fn(array $item) => $item + ['stars' => self::stars($item['rating'])], $items),
                ];
            }
        }
        $rating = $interactive ? $advice->current_rating() : null;
        return [
            'notice' => $notice->is_due() ? $notice->export_for_template($output) : false,
            'lists' => $lists,
            'haslists' => (bool) $lists,
            'fallback' => $advice->is_fallback(),
            'paused' => !$this->cmid && $advice->is_paused(),
            'interactive' => $interactive,
            'learningurl' => viewer::learning_url($this->viewer->course->id)->out(false),
            'current' => $rating === null ? false : ['cmid' => $this->cmid, 'rating' => $rating, 'stars' => self::stars($rating)],
        ];
    }

    /**
     * Five stars.
     *
     * @param int $rating How many are lit.
     * @return array[]
     */
    private static function stars(int $rating): array {
        return array_map(fn(int $n) => ['value' => $n, 'lit' => $n <= $rating, 'chosen' => $n === $rating], range(1, 5));
    }
}
