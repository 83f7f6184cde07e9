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

namespace block_waypost\admin;

use block_waypost\check\connection;
use core\check\result;

/**
 * The connection test, run whenever the settings are shown.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class connection_setting extends \admin_setting_description {
    /**
     * Names the row.
     */
    public function __construct() {
        parent::__construct('block_waypost/connection', new \lang_string('connection', 'block_waypost'), '');
    }

    #[\Override]
    public function output_html($data, $query = '') {
        global $OUTPUT;

        $result = (new connection())->get_result();
        $levels = [result::OK => 'success', result::NA => 'info', result::WARNING => 'warning', result::ERROR => 'error'];
        $this->description = $OUTPUT->notification($result->get_summary(), $levels[$result->get_status()], false);
        return parent::output_html($data, $query);
    }
}
