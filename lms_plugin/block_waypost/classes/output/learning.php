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

use block_waypost\local\backend_exception;
use block_waypost\local\iri;
use block_waypost\student\activity;
use block_waypost\student\offer;
use block_waypost\student\viewer;
use cm_info;
use renderable;
use renderer_base;
use templatable;

/**
 * "My learning": what Waypost believes about a learner, each belief with the means to correct it.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class learning implements renderable, templatable {
    /** @var cm_info[] The activities that may be named, by id. */
    private array $modules = [];

    /**
     * Constructor.
     *
     * @param viewer $viewer
     */
    public function __construct(
        /** @var viewer Whose learning it is. */
        private readonly viewer $viewer,
    ) {
    }

    #[\Override]
    public function export_for_template(renderer_base $output): array {
        $data = ['notice' => (new notice($this->viewer))->export_for_template($output), 'profile' => false, 'down' => false];
        if (!$this->viewer->takes_part()) {
            return $data;
        }
        $this->modules = offer::visible($this->viewer->course->id, $this->viewer->userid);
        $candidates = array_values(array_map(iri::module(...), $this->modules));
        try {
            $profile = $this->viewer->ask('/v1/profile', ['candidates' => $candidates]);
        } catch (backend_exception) {
            return ['down' => true] + $data;
        }
        $feedback = $this->feedback($profile['feedback'], $output);
        $data['profile'] = [
            'interactive' => $this->viewer->in_person(),
            'session' => $this->session($profile, $output),
            'groups' => beliefs::export($profile),
            'feedback' => $feedback,
            'hasfeedback' => (bool) $feedback,
        ];
        return $data;
    }

    /**
     * The last session, or the present one during a first visit.
     *
     * @param array $profile
     * @param renderer_base $output
     * @return array|false
     */
    private function session(array $profile, renderer_base $output): array|false {
        $session = $profile['last_session'] ?? $profile['current_session'];
        if (!$session) {
            return false;
        }
        $start = strtotime($session['start']);
        $completed = array_column($session['completed'], 'id');
        $activities = [];
        foreach (array_unique([...array_column($session['opened'], 'id'), ...$completed]) as $id) {
            if ($cm = $this->module($id)) {
                $activities[] = activity::export($cm, $output) + ['completed' => in_array($id, $completed)];
            }
        }
        $counts = array_intersect_key($session, ['answers' => true, 'mistakes' => true]);
        $answers = get_string($session['mistakes'] ? 'session_mistakes' : 'session_answers', 'block_waypost', $counts);
        return [
            'title' => get_string($profile['last_session'] ? 'session_last' : 'session_current', 'block_waypost'),
            'when' => get_string('session_when', 'block_waypost', [
                'start' => userdate($start, get_string('strftimedaydatetime', 'langconfig')),
                'length' => format_time(MINSECS * max(1, round((strtotime($session['end']) - $start) / MINSECS))),
            ]),
            'answers' => $session['answers'] ? $answers : '',
            'activities' => $activities,
            'hasactivities' => (bool) $activities,
        ];
    }

    /**
     * What the learner has said of activities, one row for each thing that can be undone.
     *
     * @param array[] $opinions
     * @param renderer_base $output
     * @return array[]
     */
    private function feedback(array $opinions, renderer_base $output): array {
        $rows = [];
        foreach ($opinions as $opinion) {
            if (!$cm = $this->module($opinion['id'])) {
                continue;
            }
            $activity = activity::export($cm, $output);
            if ($kind = $opinion['hidden']) {
                $rows[] = $activity + ['kind' => $kind, 'said' => get_string("feedback_$kind", 'block_waypost')];
            }
            if ($rating = $opinion['rating']) {
                $rows[] = $activity + ['kind' => 'rating', 'said' => get_string('feedback_rated', 'block_waypost', $rating)];
            }
        }
        return $rows;
    }

    /**
     * The activity behind an IRI, if the learner may see it.
     *
     * @param string $id
     * @return cm_info|null
     */
    private function module(string $id): ?cm_info {
        return $this->modules[iri::cmid($id) ?? 0] ?? null;
    }
}
