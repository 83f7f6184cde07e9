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

namespace block_waypost\report;

use block_waypost\local\iri;
use block_waypost\student\reason;

/**
 * Replaces the slots in the backend's view with plain text: strings, names, dates and addresses.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class slots {
    /** @var string[] The language's date format for each style of time. */
    private const TIMES = ['day' => 'strftimedateshortmonthabbr', 'date' => 'strftimedate', 'moment' => 'strftimedatetime'];

    /**
     * Constructor.
     *
     * @param audience $audience
     * @param string $search
     */
    public function __construct(
        /** @var audience Only these learners are ever named. */
        private readonly audience $audience,
        /** @var string The name that the teacher searched for. */
        private readonly string $search = '',
    ) {
    }

    /**
     * Fills every slot in a part of a view.
     *
     * @param mixed $node Decoded JSON.
     * @return mixed The same, with text for each slot. The templates escape it.
     */
    public function fill(mixed $node): mixed {
        if (!is_array($node)) {
            return $node;
        }
        return match ($node['slot'] ?? null) {
            'string' => get_string($node['key'], 'block_waypost', $this->fill($node['a'])),
            'name' => $this->audience->name(iri::userid($node['learner']) ?? 0),
            'ids' => implode(',', array_map(iri::userid(...), $node['learners'])),
            'time' => self::time($node['time'], $node['style']),
            'address' => page::url($this->audience->course->id, $this->fill($node['query']))->out(false),
            'resource' => $this->opening($node['resource']),
            'search' => $this->search,
            'reason' => reason::text($node),
            default => array_map($this->fill(...), $node),
        };
    }

    /**
     * A time in the reader's zone.
     *
     * @param int $time
     * @param string $style
     * @return string
     */
    private static function time(int $time, string $style): string {
        if ($style === 'iso') {
            return (new \DateTime("@$time"))->setTimezone(\core_date::get_user_timezone_object())->format('Y-m-d H:i');
        }
        return userdate($time, get_string(self::TIMES[$style], 'langconfig'));
    }

    /**
     * The address of one of the course's activities, if the reader can open it.
     *
     * @param string $resource An IRI.
     * @return string
     */
    private function opening(string $resource): string {
        $cm = get_fast_modinfo($this->audience->course)->get_cms()[iri::cmid($resource) ?? 0] ?? null;
        return $cm && $cm->uservisible && $cm->url ? $cm->url->out(false) : '';
    }
}
