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

use renderable;
use renderer_base;
use templatable;

/**
 * The empty place that a script fills once the page has loaded, so that no page waits for the backend.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class slot implements renderable, templatable {
    /**
     * Constructor.
     *
     * @param string $place "course", "activity" or "learning".
     * @param int $courseid
     * @param int $cmid
     * @param bool $expected Whether content is likely, so that room should be kept for it.
     */
    public function __construct(
        /** @var string Where it is. */
        private readonly string $place,
        /** @var int The course. */
        private readonly int $courseid,
        /** @var int The activity that it is under, or zero. */
        private readonly int $cmid = 0,
        /** @var bool Whether to keep room for it. */
        private readonly bool $expected = true,
    ) {
    }

    #[\Override]
    public function export_for_template(renderer_base $output): array {
        return ['place' => $this->place, 'courseid' => $this->courseid, 'cmid' => $this->cmid, 'expected' => $this->expected];
    }
}
