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

use block_waypost\local\backend_exception;
use block_waypost\local\iri;
use cache;
use cm_info;
use renderer_base;

/**
 * A learner's two lists: asked of the backend, then checked against what Moodle lets them do.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class advice {
    /** @var string[] Reasons that invite another attempt. */
    private const RETRIES = ['retry', 'retry_ready'];

    /** @var offer What the learner may be pointed to. */
    private readonly offer $offer;

    /** @var array The backend's answer, or one made from the course order. */
    private array $answer = ['next' => [], 'review' => []];

    /** @var bool Whether the backend gave no answer. */
    private bool $fallback = false;

    /**
     * Gets the lists.
     *
     * @param viewer $viewer
     * @param int $limit The most items in each list.
     * @param int $current The activity that they are on, or zero.
     */
    public function __construct(
        viewer $viewer,
        int $limit,
        /** @var int The activity that they are on, or zero. */
        private readonly int $current = 0,
    ) {
        $this->offer = new offer($viewer->course, $viewer->userid);
        if (!$viewer->takes_part() || $this->offer->is_under_way($current)) {
            return;
        }
        $request = ['limit' => $limit] + $this->offer->request();
        if ($cm = $this->offer->modules[$current] ?? null) {
            $request['current'] = iri::module($cm);
        }
        $courseid = $viewer->course->id;
        try {
            $this->answer = $viewer->ask('/v1/recommendations', $request);
            if (self::was_paused($courseid) !== !empty($this->answer['paused'])) {
                cache::make('block_waypost', 'paused')->set($courseid, (int) !empty($this->answer['paused']));
            }
        } catch (backend_exception) {
            $this->fallback = true;
            if (!self::was_paused($courseid)) {
                $next = course_order::next($viewer->course, $viewer->userid, $this->offer, $current, $limit);
                $this->answer['next'] = array_map(self::in_course_order(...), $next);
            }
        }
    }

    /**
     * Whether the teacher had paused recommendations when the backend last answered.
     *
     * @param int $courseid
     * @return bool
     */
    public static function was_paused(int $courseid): bool {
        return (bool) cache::make('block_waypost', 'paused')->get($courseid);
    }

    /**
     * Whether the lists are the course order, because the backend gave no answer.
     *
     * @return bool
     */
    public function is_fallback(): bool {
        return $this->fallback;
    }

    /**
     * Whether to tell the learner that the teacher has paused recommendations. A course with the report alone has none to miss.
     *
     * @return bool
     */
    public function is_paused(): bool {
        return !empty($this->answer['paused']) && empty($this->answer['report_only']);
    }

    /**
     * The learner's rating of the activity that they are on.
     *
     * @return int|null Zero if they have given none; null if it cannot be rated now.
     */
    public function current_rating(): ?int {
        $cm = $this->offer->modules[$this->current] ?? null;
        $answered = isset($this->answer['paused']) && !$this->answer['paused'];
        return $cm && $answered ? $this->answer['ratings'][iri::module($cm)] ?? 0 : null;
    }

    /**
     * One list, for templates.
     *
     * @param string $list "next" or "review".
     * @param renderer_base $output
     * @return array[]
     */
    public function export(string $list, renderer_base $output): array {
        $items = [];
        foreach ($this->answer[$list] as $item) {
            $cm = $this->offer->modules[iri::cmid($item['id']) ?? 0] ?? null;
            if (!$cm || $cm->id == $this->current || $this->offer->is_under_way($cm->id)) {
                continue;
            }
            if (in_array($item['reason_code'], self::RETRIES) && !$this->offer->is_open($cm->id)) {
                continue;
            }
            $items[] = activity::export($cm, $output, iri::chapterid($item['part'] ?? '')) + [
                'reason' => reason::text($item, $this->offer->modules),
                'reasoncode' => $item['reason_code'],
                'rating' => $this->answer['ratings'][$item['id']] ?? 0,
            ];
        }
        return $items;
    }

    /**
     * An item such as the backend would send, for an activity that is next in the course.
     *
     * @param cm_info $cm
     * @return array
     */
    private static function in_course_order(cm_info $cm): array {
        return ['id' => iri::module($cm), 'reason_code' => 'course_order', 'reason_params' => []];
    }
}
