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
 * How Moodle's things are named at the backend. The names are those of logstore_xapi, so that both mean the same things.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class iri {
    /**
     * A course.
     *
     * @param int $courseid
     * @return string
     */
    public static function course(int $courseid): string {
        return self::page("/course/view.php?id=$courseid");
    }

    /**
     * A course module.
     *
     * @param \cm_info|\stdClass $cm With id and modname.
     * @return string
     */
    public static function module(\cm_info|\stdClass $cm): string {
        return self::page("/mod/$cm->modname/view.php?id=$cm->id");
    }

    /**
     * Any page of this site.
     *
     * @param string $path
     * @return string
     */
    public static function page(string $path): string {
        global $CFG;

        return $CFG->wwwroot . $path;
    }

    /**
     * The module that an IRI names, if it names one on this site.
     *
     * @param string $iri
     * @return int|null
     */
    public static function cmid(string $iri): ?int {
        $pattern = '~^' . preg_quote(self::page('/mod/'), '~') . '\w+/view\.php\?id=(\d{1,18})$~D';
        return preg_match($pattern, $iri, $match) ? (int) $match[1] : null;
    }

    /**
     * The book chapter that a part names, if it names one.
     *
     * @param string|null $part
     * @return int|null
     */
    public static function chapterid(?string $part): ?int {
        return preg_match('~^chapter:(\d{1,18})$~D', $part ?? '', $match) ? (int) $match[1] : null;
    }

    /**
     * A user as an xAPI agent: their id, and no name.
     *
     * @param int $userid
     * @return array
     */
    public static function agent(int $userid): array {
        return ['account' => ['homePage' => self::page(''), 'name' => (string) $userid]];
    }

    /**
     * The user whom an agent names, if it is an account on this site.
     *
     * @param array $agent
     * @return int|null
     */
    public static function userid(array $agent): ?int {
        $name = (string) ($agent['account']['name'] ?? '');
        return ($agent['account']['homePage'] ?? null) === self::page('') && ctype_digit($name) ? (int) $name : null;
    }

    /**
     * A moment, in ISO 8601.
     *
     * @param int $time
     * @return string
     */
    public static function time(int $time): string {
        return gmdate('Y-m-d\TH:i:s\Z', $time);
    }
}
