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
 * Keeps the backend's catalogue of each course current.
 *
 * Moodle raises course.cacherev on edits to modules and sections; EVENTS covers the rest. A daily check finds changes
 * that fire no event in the course, such as a new version of a shared question. An unchanged catalogue is not sent.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class catalogue_sync {
    /** @var string[] Events that may change a catalogue and leave course.cacherev alone. */
    public const EVENTS = [
        '\core\event\course_updated',
        '\core\event\course_module_updated',
        '\core\event\course_reset_ended',
        '\core\event\enrol_instance_updated',
        '\core\event\user_enrolment_created',
        '\core\event\user_enrolment_updated',
        '\core\event\user_enrolment_deleted',
        '\core\event\role_assigned',
        '\core\event\role_unassigned',
        '\core\event\capability_assigned',
        '\core\event\capability_unassigned',
        '\core\event\group_member_added',
        '\core\event\group_member_removed',
        '\core\event\group_deleted',
        '\core\event\grouping_group_assigned',
        '\core\event\grouping_group_unassigned',
        '\core\event\grade_item_updated',
        '\core\event\tag_added',
        '\core\event\tag_removed',
        '\core\event\question_created',
        '\core\event\question_updated',
        '\mod_book\event\chapter_created',
        '\mod_book\event\chapter_updated',
        '\mod_book\event\chapter_deleted',
        '\mod_quiz\event\slot_created',
        '\mod_quiz\event\slot_deleted',
        '\mod_quiz\event\slot_version_updated',
        '\mod_quiz\event\user_override_created',
        '\mod_quiz\event\user_override_updated',
        '\mod_quiz\event\user_override_deleted',
        '\mod_quiz\event\group_override_created',
        '\mod_quiz\event\group_override_updated',
        '\mod_quiz\event\group_override_deleted',
        '\mod_assign\event\extension_granted',
        '\mod_assign\event\identities_revealed',
        '\mod_assign\event\user_override_created',
        '\mod_assign\event\user_override_updated',
        '\mod_assign\event\user_override_deleted',
        '\mod_assign\event\group_override_created',
        '\mod_assign\event\group_override_updated',
        '\mod_assign\event\group_override_deleted',
        '\mod_lesson\event\user_override_created',
        '\mod_lesson\event\user_override_updated',
        '\mod_lesson\event\user_override_deleted',
        '\mod_lesson\event\group_override_created',
        '\mod_lesson\event\group_override_updated',
        '\mod_lesson\event\group_override_deleted',
    ];

    /** @var string The backend's route. */
    public const PATH = '/v1/catalogue';

    /** @var string The courses whose catalogue needs a look. */
    private const STALE = "SELECT s.courseid, s.revision, s.senthash, c.cacherev
                             FROM {block_waypost_course} s
                             JOIN {course} c ON c.id = s.courseid
                            WHERE s.active = 1
                                  AND (s.sentrevision <> s.revision OR s.sentcacherev <> c.cacherev OR s.timecatalogued < ?)";

    /**
     * Notes that a course's catalogue may have changed.
     *
     * @param int $courseid
     */
    public static function mark_stale(int $courseid): void {
        self::raise_revision('courseid = ?', [$courseid]);
    }

    /**
     * Notes the same of each course that a user is enrolled in.
     *
     * @param int $userid
     */
    public static function mark_stale_for_user(int $userid): void {
        self::raise_revision(
            'courseid IN (SELECT e.courseid FROM {enrol} e JOIN {user_enrolments} ue ON ue.enrolid = e.id WHERE ue.userid = ?)',
            [$userid]
        );
    }

    /**
     * Notes the same of every course.
     */
    public static function mark_all_stale(): void {
        self::raise_revision('1 = 1', []);
    }

    /**
     * The courses whose catalogue needs a look, those with known edits first.
     *
     * @return int[]
     */
    public static function stale_courseids(): array {
        global $DB;

        $order = ' ORDER BY CASE WHEN s.sentrevision <> s.revision THEN 0 ELSE 1 END, s.timecatalogued';
        return array_keys($DB->get_records_sql(self::STALE . $order, [time() - DAYSECS]));
    }

    /**
     * Sends a course's catalogue if it has changed, unless another request is doing so.
     *
     * @param int $courseid
     * @param client $client
     * @param delivery $delivery
     * @throws backend_exception
     */
    public static function send(int $courseid, client $client, delivery $delivery): void {
        global $DB;

        $stale = fn() => $DB->get_record_sql(self::STALE . ' AND c.id = ?', [time() - DAYSECS, $courseid]);
        // A queued reset closes the run with the catalogue that the backend holds, so it must arrive before the next one.
        if (!$delivery->calls('courseid = :courseid AND userid = 0', ['courseid' => $courseid]) || !$stale()) {
            return;
        }
        if (!$lock = \core\lock\lock_config::get_lock_factory('block_waypost')->get_lock("catalogue$courseid", 0, 600)) {
            return;
        }
        try {
            if ($state = $stale()) {
                self::put($state, $client);
            }
        } finally {
            $lock->release();
        }
    }

    /**
     * Builds and sends a catalogue.
     *
     * @param \stdClass $state As it was before building, so that an edit made meanwhile leaves the course stale.
     * @param client $client
     * @throws backend_exception
     */
    private static function put(\stdClass $state, client $client): void {
        // Building is the costly part. While the backend is down, every learner's request would pay for it.
        $client->request('GET', '/v1/ping');
        $json = client::encode(catalogue::build($state->courseid));
        $outcome = ['senthash' => sha1($json), 'refusal' => null];
        try {
            if ($outcome['senthash'] !== $state->senthash) {
                $client->request('PUT', self::PATH, $json);
            }
        } catch (backend_exception $e) {
            // Without an answer, the backend may hold either catalogue.
            course::update($state->courseid, ['senthash' => null]);
            if (!$e->is_refusal()) {
                throw $e;
            }
            $outcome = ['refusal' => $e->detail];
        }
        course::update($state->courseid, $outcome + [
            'sentrevision' => $state->revision,
            'sentcacherev' => $state->cacherev,
            'timecatalogued' => time(),
        ]);
    }

    /**
     * Raises the revision of some courses.
     *
     * @param string $select
     * @param array $params
     */
    private static function raise_revision(string $select, array $params): void {
        global $DB;

        $DB->execute("UPDATE {block_waypost_course} SET revision = revision + 1 WHERE $select", $params);
    }
}
