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

use block_waypost\task\backfill;

/**
 * Each user's choice, which holds for the whole site.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class consent {
    /** @var string They have not chosen, so the site's policy decides. */
    public const UNDECIDED = 'undecided';

    /** @var string They have agreed. */
    public const GIVEN = 'given';

    /** @var string They have opted out. */
    public const REFUSED = 'refused';

    /** @var string The preference that holds the choice. */
    private const CHOICE = 'block_waypost_consent';

    /** @var string The preference that holds when they last took back a refusal. */
    private const SINCE = 'block_waypost_since';

    /** @var string The preference that holds when they saw the notice. */
    private const NOTICE = 'block_waypost_notice';

    /** @var string[] All of the plugin's user preferences. */
    public const PREFERENCES = [self::CHOICE, self::SINCE, self::NOTICE];

    /** @var string The backend's route. */
    public const PATH = '/v1/consent';

    /**
     * What the user has chosen.
     *
     * @param int $userid
     * @return string UNDECIDED, GIVEN or REFUSED.
     */
    public static function state(int $userid): string {
        global $DB;

        // Not get_user_preferences(): its copy in the session would outlast an opt-out on another device.
        return $DB->get_field('user_preferences', 'value', ['userid' => $userid, 'name' => self::CHOICE]) ?: self::UNDECIDED;
    }

    /**
     * Whether the user may be recorded and profiled.
     *
     * @param int $userid
     * @return bool
     */
    public static function allows(int $userid): bool {
        return self::permits(self::state($userid));
    }

    /**
     * Those of the users who may be recorded and profiled.
     *
     * @param int[] $userids
     * @return int[]
     */
    public static function filter(array $userids): array {
        return array_keys(self::since_for($userids));
    }

    /**
     * The time from which each user may be recorded. What they did while opted out stays private when they return.
     *
     * @param int[] $userids
     * @return int[] By user id, leaving out those who may not be recorded at all.
     */
    public static function since_for(array $userids): array {
        global $DB;

        $since = [];
        foreach (array_chunk($userids, 5000) as $chunk) {
            [$in, $params] = $DB->get_in_or_equal($chunk);
            $values = [];
            $select = "name IN (?, ?) AND userid $in";
            foreach ($DB->get_records_select('user_preferences', $select, [self::CHOICE, self::SINCE, ...$params]) as $row) {
                $values[$row->userid][$row->name] = $row->value;
            }
            foreach ($chunk as $userid) {
                if (self::permits($values[$userid][self::CHOICE] ?? self::UNDECIDED)) {
                    $since[$userid] = (int) ($values[$userid][self::SINCE] ?? 0);
                }
            }
        }
        return $since;
    }

    /**
     * Keeps the user's choice, and tells the backend now if it answers and later if not.
     *
     * @param int $userid
     * @param bool $given
     */
    public static function set(int $userid, bool $given): void {
        global $DB;

        $transaction = $DB->start_delegated_transaction();
        $before = self::state($userid);
        set_user_preference(self::CHOICE, $given ? self::GIVEN : self::REFUSED, $userid);
        if (!$given) {
            outbox::discard_collected(['userid' => $userid]);
        } else if ($before === self::REFUSED) {
            set_user_preference(self::SINCE, time(), $userid);
        } else if (!self::permits($before)) {
            foreach (enrol_get_all_users_courses($userid) as $course) {
                if (course::uses_waypost($course->id)) {
                    backfill::queue($course->id, $userid);
                }
            }
        }
        self::queue($userid, $given);
        if ($given !== self::permits($before)) {
            catalogue_sync::mark_stale_for_user($userid);
        }
        $transaction->allow_commit();
        backend::try_calls($userid);
    }

    /**
     * Whether the user has been told what is collected.
     *
     * @param int $userid
     * @return bool
     */
    public static function notice_seen(int $userid): bool {
        return (bool) get_user_preferences(self::NOTICE, 0, $userid);
    }

    /**
     * Notes that they have.
     *
     * @param int $userid
     */
    public static function mark_notice_seen(int $userid): void {
        set_user_preference(self::NOTICE, time(), $userid);
    }

    /**
     * Queues everyone's choice again.
     */
    public static function resend(): void {
        global $DB;

        foreach ($DB->get_records_menu('user_preferences', ['name' => self::CHOICE], '', 'userid, value') as $userid => $state) {
            self::queue($userid, $state === self::GIVEN);
        }
    }

    /**
     * Follows a switch between opt-in and opt-out.
     */
    public static function policy_changed(): void {
        global $DB;

        if (config::requires_opt_in()) {
            $waiting = $DB->get_fieldset_select('block_waypost_outbox', 'DISTINCT userid', 'userid > 0');
            foreach (array_diff($waiting, self::filter($waiting)) as $userid) {
                outbox::discard_collected(['userid' => $userid]);
            }
        } else {
            // The undecided now take part. Cron starts each course again, which sends their past.
            $DB->set_field('block_waypost_course', 'active', 0, ['active' => 1]);
        }
        catalogue_sync::mark_all_stale();
    }

    /**
     * Whether a choice, under the site's policy, allows recording.
     *
     * @param string $state
     * @return bool
     */
    private static function permits(string $state): bool {
        return $state === self::GIVEN || ($state === self::UNDECIDED && !config::requires_opt_in());
    }

    /**
     * Queues a choice.
     *
     * @param int $userid
     * @param bool $given
     */
    private static function queue(int $userid, bool $given): void {
        outbox::queue_call('PUT', self::PATH, ['learner' => iri::agent($userid), 'given' => $given], 0, $userid);
    }
}
