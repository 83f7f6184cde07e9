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

/**
 * The administrator's settings.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

if ($ADMIN->fulltree) {
    $settings->add(new \block_waypost\admin\connection_setting());

    $setting = new \block_waypost\admin\url_setting();
    $setting->set_updatedcallback([\block_waypost\local\config::class, 'url_changed']);
    $settings->add($setting);

    $setting = new admin_setting_encryptedpassword(
        'block_waypost/key',
        new lang_string('setting_key', 'block_waypost'),
        new lang_string('setting_key_desc', 'block_waypost')
    );
    $setting->set_updatedcallback([\block_waypost\local\config::class, 'key_changed']);
    $settings->add($setting);

    $settings->add(new \block_waypost\admin\courses_setting());

    $setting = new admin_setting_configselect(
        'block_waypost/consent',
        new lang_string('setting_consent', 'block_waypost'),
        new lang_string('setting_consent_desc', 'block_waypost'),
        'opt_out',
        [
            'opt_out' => new lang_string('setting_consent_opt_out', 'block_waypost'),
            'opt_in' => new lang_string('setting_consent_opt_in', 'block_waypost'),
        ]
    );
    $setting->set_updatedcallback([\block_waypost\local\consent::class, 'policy_changed']);
    $settings->add($setting);

    $setting = new admin_setting_configcheckbox(
        'block_waypost/risk',
        new lang_string('setting_risk', 'block_waypost'),
        new lang_string('setting_risk_desc', 'block_waypost'),
        1
    );
    $setting->set_updatedcallback([\block_waypost\local\catalogue_sync::class, 'mark_all_stale']);
    $settings->add($setting);
}
