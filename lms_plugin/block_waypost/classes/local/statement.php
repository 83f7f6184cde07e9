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
 * Builds xAPI statements.
 *
 * Verbs, objects and times are those that logstore_xapi gives the same events, so that the backend counts an event once
 * when it hears of it from both. They hold no names of people and nothing that a learner wrote.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class statement {
    /** @var string Verb. */
    public const VIEWED = 'http://id.tincanapi.com/verb/viewed';
    /** @var string Verb. */
    public const STARTED = 'http://activitystrea.ms/schema/1.0/start';
    /** @var string Verb. */
    public const ANSWERED = 'http://adlnet.gov/expapi/verbs/answered';
    /** @var string Verb. */
    public const SUBMITTED = 'http://activitystrea.ms/schema/1.0/submit';
    /** @var string Verb. */
    public const COMPLETED = 'http://adlnet.gov/expapi/verbs/completed';
    /** @var string Verb. */
    public const UNCOMPLETED = 'https://xapi.edlm/profiles/edlm-lms/concepts/verbs/uncompleted';
    /** @var string Verb. */
    public const POSTED = 'http://id.tincanapi.com/verb/replied';
    /** @var string Verb. */
    public const SCORED = 'http://adlnet.gov/expapi/verbs/scored';
    /** @var string Verb. */
    public const PASSED = 'http://adlnet.gov/expapi/verbs/passed';
    /** @var string Verb. */
    public const FAILED = 'http://adlnet.gov/expapi/verbs/failed';
    /** @var string Verb. */
    public const VOIDED = 'http://adlnet.gov/expapi/verbs/voided';

    /** @var string The context extension that holds the revision of a result. */
    private const INFO = 'http://lrs.learninglocker.net/define/extensions/info';

    /**
     * What was done, without who did it or when.
     *
     * @param string $verb
     * @param string[] $path IRIs, from the module down to the object. Empty if the object is the course.
     * @param array $result An xAPI result.
     * @param string|null $name The object's name, where the catalogue may lack it.
     * @return array
     */
    public static function deed(string $verb, array $path, array $result = [], ?string $name = null): array {
        return ['verb' => $verb, 'path' => $path, 'result' => $result, 'name' => $name];
    }

    /**
     * A statement, with a new id.
     *
     * @param int $courseid
     * @param int $userid
     * @param int $time
     * @param array $deed
     * @param int $revision Of two statements about one result, the backend keeps the higher.
     * @return array
     */
    public static function make(int $courseid, int $userid, int $time, array $deed, int $revision = 0): array {
        $parents = array_map(fn($id) => ['id' => $id], array_reverse([iri::course($courseid), ...$deed['path']]));
        $object = array_shift($parents);
        if ($deed['name'] !== null) {
            $object['definition'] = ['name' => ['und' => $deed['name']]];
        }
        return array_filter([
            'id' => \core\uuid::generate(),
            'actor' => iri::agent($userid),
            'verb' => ['id' => $deed['verb']],
            'object' => $object,
            'result' => $deed['result'],
            'timestamp' => iri::time($time),
            'context' => array_filter([
                'platform' => 'Moodle',
                'contextActivities' => array_filter(['parent' => $parents, 'category' => [['id' => 'urn:waypost:block']]]),
                'extensions' => $revision ? [self::INFO => ['revision' => $revision]] : null,
            ]),
        ]);
    }

    /**
     * A statement that takes back another.
     *
     * @param int $userid
     * @param string $id
     * @return array
     */
    public static function voiding(int $userid, string $id): array {
        return [
            'id' => \core\uuid::generate(),
            'actor' => iri::agent($userid),
            'verb' => ['id' => self::VOIDED],
            'object' => ['objectType' => 'StatementRef', 'id' => $id],
            'timestamp' => iri::time(time()),
        ];
    }

    /**
     * The score of a result. Moodle allows bonus and negative marks, which xAPI does not.
     *
     * @param float|null $raw
     * @param float $min
     * @param float $max
     * @return array Empty if there is no mark, or nothing to earn.
     */
    public static function score(?float $raw, float $min, float $max): array {
        if ($raw === null || $max <= $min) {
            return [];
        }
        $raw = min($max, max($min, $raw));
        return ['score' => ['raw' => $raw, 'min' => $min, 'max' => $max, 'scaled' => round(($raw - $min) / ($max - $min), 7)]];
    }
}
