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

use lang_string;

/**
 * The backend's address.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class url_setting extends \admin_setting_configtext {
    /**
     * Names the setting.
     */
    public function __construct() {
        parent::__construct(
            'block_waypost/url',
            new lang_string('setting_url', 'block_waypost'),
            new lang_string('setting_url_desc', 'block_waypost'),
            '',
            PARAM_RAW_TRIMMED,
            50
        );
    }

    #[\Override]
    public function write_setting($data) {
        return parent::write_setting(rtrim(trim($data), '/'));
    }

    #[\Override]
    public function validate($data) {
        return $data === '' || preg_match('~^https?://[^\s/@?#]+(/[^\s?#]*)?$~i', $data)
            ? true
            : get_string('setting_url_invalid', 'block_waypost');
    }
}
