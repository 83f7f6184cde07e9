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

use block_waypost\local\config;
use block_waypost\local\consent;
use block_waypost\student\viewer;
use renderable;
use renderer_base;
use templatable;

/**
 * What Waypost collects and what teachers see, with the learner's choice about it.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class notice implements renderable, templatable {
    /**
     * Constructor.
     *
     * @param viewer $viewer
     */
    public function __construct(
        /** @var viewer Who reads it. */
        private readonly viewer $viewer,
    ) {
    }

    /**
     * Whether the learner has yet to answer it.
     *
     * @return bool
     */
    public function is_due(): bool {
        $userid = $this->viewer->userid;
        // Having read it under opt-out is no answer once the site asks for opt-in.
        return $this->viewer->in_person() && consent::state($userid) === consent::UNDECIDED
            && (config::requires_opt_in() || !consent::notice_seen($userid));
    }

    #[\Override]
    public function export_for_template(renderer_base $output): array {
        return [
            'on' => $this->viewer->takes_part(),
            'inperson' => $this->viewer->in_person(),
            'collected' => get_string('notice_collected', 'block_waypost'),
            'teachers' => get_string(config::risk_enabled() ? 'notice_teachers_risk' : 'notice_teachers', 'block_waypost'),
        ];
    }
}
