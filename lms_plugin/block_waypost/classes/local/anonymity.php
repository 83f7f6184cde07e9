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
 * Activities in which learners were promised anonymity.
 *
 * Moodle flags some of their events, but not completion or grades, so the whole activity is kept out.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class anonymity {
    /** @var string[] By module type, what makes an instance anonymous. The last is a contributed plugin. */
    private const RULES = [
        'assign' => 'blindmarking = 1 AND revealidentities = 0',
        'feedback' => 'anonymous = 1',
        'questionnaire' => "respondenttype = 'anonymous'",
    ];

    /**
     * Whether a module is anonymous now.
     *
     * @param \cm_info $cm
     * @return bool
     */
    public static function applies(\cm_info $cm): bool {
        global $DB;

        $rule = self::RULES[$cm->modname] ?? null;
        return $rule && $DB->record_exists_select($cm->modname, "id = ? AND $rule", [$cm->instance]);
    }

    /**
     * A course's anonymous modules.
     *
     * @param int $courseid
     * @return int[]
     */
    public static function cmids(int $courseid): array {
        global $DB;

        $cmids = [];
        foreach (array_intersect_key(get_fast_modinfo($courseid, -1)->get_instances(), self::RULES) as $type => $modules) {
            $instances = $DB->get_fieldset_select($type, 'id', 'course = ? AND ' . self::RULES[$type], [$courseid]);
            foreach (array_intersect_key($modules, array_flip($instances)) as $cm) {
                $cmids[] = (int) $cm->id;
            }
        }
        return $cmids;
    }
}
