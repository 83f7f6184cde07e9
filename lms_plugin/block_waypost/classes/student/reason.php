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

use block_waypost\local\iri;
use cm_info;

/**
 * Puts the backend's reasons into the reader's language.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class reason {
    /**
     * Why an item is recommended, as plain text.
     *
     * @param array $item An item of the backend's answer.
     * @param cm_info[] $modules By id. One of these that the reason mentions goes by its name in the reader's language.
     * @return string
     */
    public static function text(array $item, array $modules = []): string {
        $params = $item['reason_params'];
        if ($cm = $modules[iri::cmid($params['resource'] ?? '') ?? 0] ?? null) {
            $params['title'] = activity::name($cm);
        }
        $key = 'reason_' . $item['reason_code'];
        // A newer backend may have reasons that this version has no string for.
        $known = get_string_manager()->string_exists($key, 'block_waypost');
        return $known ? get_string($key, 'block_waypost', $params) : $item['reason'];
    }
}
