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

use block_waypost\student\activity;

/**
 * Puts mastery, habits and preferences into words. All three are scales from 0 to 1, corrected by choosing an end.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class beliefs {
    /**
     * The three groups of beliefs, for templates.
     *
     * @param array $profile The backend's answer.
     * @return array[]
     */
    public static function export(array $profile): array {
        $groups = [
            'mastery' => array_map(self::mastery(...), $profile['mastery']),
            'habit' => array_map(self::habit(...), $profile['habits']),
            'preference' => array_map(self::preference(...), $profile['preferences']),
        ];
        $export = [];
        foreach (array_filter(array_map(array_filter(...), $groups)) as $kind => $rows) {
            $export[] = [
                'kind' => $kind,
                'title' => self::text("belief_$kind"),
                'about' => self::text("belief_{$kind}_about"),
                'scale' => $kind === 'habit',
                'rows' => array_values($rows),
            ];
        }
        return $export;
    }

    /**
     * One topic.
     *
     * @param array $topic
     * @return array
     */
    private static function mastery(array $topic): array {
        $row = self::row('mastery', $topic['topic'], $topic['title'], $topic, 'mastery');
        if ($topic['evidence'] && !$topic['corrected']) {
            $row['basis'] = self::text($topic['evidence'] === 1 ? 'mastery_result' : 'mastery_results', $topic['evidence']);
        }
        return $row;
    }

    /**
     * One habit.
     *
     * @param array $habit
     * @return array|null Null for a habit that this version has no words for.
     */
    private static function habit(array $habit): ?array {
        $key = 'habit_' . $habit['name'];
        $known = get_string_manager()->string_exists($key, 'block_waypost');
        return $known ? self::row('habit', $habit['name'], self::text($key), $habit, $key) : null;
    }

    /**
     * One kind of material.
     *
     * @param array $preference
     * @return array|null Null for a kind that this site does not have.
     */
    private static function preference(array $preference): ?array {
        $title = activity::kind($preference['type']);
        return $title ? self::row('preference', $preference['type'], $title, $preference, 'preference') : null;
    }

    /**
     * One belief.
     *
     * @param string $kind As the backend's corrections name it.
     * @param string $name As the backend's corrections name it.
     * @param string $title
     * @param array $belief With its value, and whether it is corrected.
     * @param string $words The prefix of the strings for its levels (_low, _middle, _high) and its ends (_0, _1).
     * @return array
     */
    private static function row(string $kind, string $name, string $title, array $belief, string $words): array {
        ['value' => $value, 'corrected' => $corrected] = $belief;
        $summary = match (true) {
            $corrected => 'belief_corrected',
            $value === null => "{$kind}_unknown",
            $kind === 'preference' && $value == 0 => 'preference_none',
            $value < 0.4 => "{$words}_low",
            $value < ($kind === 'mastery' ? 0.75 : 0.6) => "{$words}_middle",
            default => "{$words}_high",
        };
        return [
            'key' => md5("$kind $name"),
            'name' => $name,
            'label' => $title,
            'summary' => self::text($summary),
            'basis' => '',
            'known' => $value !== null,
            'percent' => (int) round(100 * ($value ?? 0)),
            'corrected' => $corrected,
            'choices' => array_map(fn(int $end) => [
                'value' => $end,
                'text' => self::text("{$words}_$end"),
                'chosen' => $corrected && round($value) == $end,
            ], [0, 1]),
        ];
    }

    /**
     * One of the block's strings.
     *
     * @param string $key
     * @param int|null $a
     * @return string
     */
    private static function text(string $key, ?int $a = null): string {
        return get_string($key, 'block_waypost', $a);
    }
}
