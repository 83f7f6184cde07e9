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
 * The administrator's settings.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class config {
    /** @var string The choice, among the categories, that stands for the whole site. */
    public const ALL_COURSES = 'all';

    /**
     * Whether a URL and a key have been entered.
     *
     * @return bool
     */
    public static function is_configured(): bool {
        return self::url() !== '' && get_config('block_waypost', 'key');
    }

    /**
     * The backend's address, without a final slash.
     *
     * @return string
     */
    public static function url(): string {
        return rtrim((string) get_config('block_waypost', 'url'), '/');
    }

    /**
     * The key. The settings page stores it encrypted; config.php and the command line give it as it is.
     *
     * @return string
     */
    public static function key(): string {
        $stored = (string) get_config('block_waypost', 'key');
        return trim(str_starts_with($stored, \core\encryption::METHOD_SODIUM . ':') ? \core\encryption::decrypt($stored) : $stored);
    }

    /**
     * The chosen categories' ids, and perhaps ALL_COURSES.
     *
     * @return string[]
     */
    public static function chosen_courses(): array {
        return array_filter(explode(',', (string) get_config('block_waypost', 'courses')));
    }

    /**
     * Whether learners' risk may be estimated.
     *
     * @return bool
     */
    public static function risk_enabled(): bool {
        return get_config('block_waypost', 'risk') !== '0';
    }

    /**
     * Whether a learner must agree before anything is collected.
     *
     * @return bool
     */
    public static function requires_opt_in(): bool {
        return get_config('block_waypost', 'consent') === 'opt_in';
    }

    /**
     * Whether logstore_xapi is on. It reports what is done while logged in as a learner as the learner's own, and
     * the only way to remove its copy is to send the same statement and void it.
     *
     * @return bool
     */
    public static function logstore_reports(): bool {
        return in_array('logstore_xapi', explode(',', (string) get_config('tool_log', 'enabled_stores')));
    }

    /**
     * Another address may be another backend, which knows nothing yet. What it knows already, it counts once.
     */
    public static function url_changed(): void {
        global $DB;

        $DB->set_field('block_waypost_course', 'active', 0);
        self::key_changed();
    }

    /**
     * Another key may belong to another tenant, which must hear of the courses and of who has opted out.
     */
    public static function key_changed(): void {
        global $DB;

        $DB->set_field('block_waypost_course', 'senthash', null);
        catalogue_sync::mark_all_stale();
        consent::resend();
        backend::resume();
    }
}
