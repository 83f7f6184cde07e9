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

namespace block_waypost\local;

/**
 * The backend gave no answer, or not a good one.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class backend_exception extends \moodle_exception {
    /**
     * Describes the failure.
     *
     * @param int $status The HTTP status, or 0 if there was no answer.
     * @param string $detail Plain text for an administrator. It is kept out of the message, which learners may see.
     * @param int $curlerror One of the CURLE constants.
     */
    public function __construct(
        /** @var int The HTTP status, or 0 if there was no answer. */
        public readonly int $status,
        /** @var string What went wrong, as plain text. */
        public readonly string $detail = '',
        /** @var int One of the CURLE constants. */
        public readonly int $curlerror = 0,
    ) {
        parent::__construct('error_backend', 'block_waypost', '', null, "$status $detail");
    }

    /**
     * Whether the fault lies with this request alone, so that others may still succeed.
     *
     * @return bool
     */
    public function is_refusal(): bool {
        return in_array($this->status, [400, 409, 413, 422]);
    }
}
