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

namespace block_waypost\privacy;

use block_waypost\local\client;
use block_waypost\local\config;
use block_waypost\local\consent;
use block_waypost\local\erasure;
use block_waypost\local\iri;
use core_privacy\local\metadata\collection;
use core_privacy\local\metadata\provider as metadata_provider;
use core_privacy\local\request\approved_contextlist;
use core_privacy\local\request\approved_userlist;
use core_privacy\local\request\contextlist;
use core_privacy\local\request\core_userlist_provider;
use core_privacy\local\request\plugin\provider as plugin_provider;
use core_privacy\local\request\transform;
use core_privacy\local\request\user_preference_provider;
use core_privacy\local\request\userlist;
use core_privacy\local\request\writer;

/**
 * Exports and deletes personal data, both here and at the backend.
 *
 * A course context stands for that course's data. The user's context stands for everything that the backend holds,
 * since other sources may have sent it statements from courses without the block.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class provider implements core_userlist_provider, metadata_provider, plugin_provider, user_preference_provider {
    /** @var string[][] The fields that describe a person, by table. */
    private const TABLES = [
        'block_waypost_learner' => ['courseid', 'userid'],
        'block_waypost_outbox' => ['courseid', 'userid', 'body', 'timecreated'],
        'block_waypost_result' => ['courseid', 'userid', 'source', 'timeresult'],
    ];

    /** @var string[] What the backend holds. */
    private const REMOTE = ['userid', 'enrolment', 'activity', 'results', 'feedback', 'profile'];

    #[\Override]
    public static function get_metadata(collection $collection): collection {
        $describe = fn($fields) => array_combine($fields, array_map(fn($field) => "privacy:metadata:$field", $fields));
        foreach (self::TABLES as $table => $fields) {
            $collection->add_database_table($table, $describe($fields), "privacy:metadata:$table");
        }
        foreach (consent::PREFERENCES as $name) {
            $collection->add_user_preference($name, "privacy:metadata:$name");
        }
        return $collection->add_external_location_link('waypost', $describe(self::REMOTE), 'privacy:metadata:waypost');
    }

    #[\Override]
    public static function get_contexts_for_userid(int $userid): contextlist {
        $contexts = new contextlist();
        foreach (['block_waypost_learner', 'block_waypost_result'] as $table) {
            $contexts->add_from_sql(
                "SELECT x.id
                   FROM {context} x
                   JOIN {{$table}} t ON t.courseid = x.instanceid
                  WHERE x.contextlevel = :level AND t.userid = :userid",
                ['level' => CONTEXT_COURSE, 'userid' => $userid]
            );
        }
        return erasure::backend_in_use() ? $contexts->add_user_context($userid) : $contexts;
    }

    #[\Override]
    public static function get_users_in_context(userlist $userlist) {
        $context = $userlist->get_context();
        if ($context instanceof \context_course) {
            foreach (['block_waypost_learner', 'block_waypost_result'] as $table) {
                $userlist->add_from_sql('userid', "SELECT userid FROM {{$table}} WHERE courseid = ?", [$context->instanceid]);
            }
        } else if ($context instanceof \context_user && erasure::backend_in_use()) {
            $userlist->add_user($context->instanceid);
        }
    }

    /**
     * Exports a user's data. If the backend is down this throws, and Moodle tells the privacy officer.
     *
     * @param approved_contextlist $contextlist
     * @throws \block_waypost\local\backend_exception
     */
    public static function export_user_data(approved_contextlist $contextlist) {
        global $DB;

        $userid = (int) $contextlist->get_user()->id;
        $client = new client(client::BACKGROUND);
        $folder = [get_string('pluginname', 'block_waypost')];
        foreach ($contextlist as $context) {
            if (($courseid = self::courseid($context, $userid)) === null) {
                continue;
            }
            $owner = ['userid' => $userid, 'courseid' => $courseid];
            $waiting = $DB->get_fieldset('block_waypost_outbox', 'body', $owner);
            $results = $DB->get_records('block_waypost_result', $owner, 'id', 'id, source, timeresult');
            $request = ['learner' => iri::agent($userid), 'risk' => config::risk_enabled()];
            $request += $courseid ? ['course' => iri::course($courseid)] : [];
            writer::with_context($context)->export_data($folder, (object) [
                'backend' => $client->post('/v1/learners/export', $request),
                'waiting' => array_map('json_decode', $waiting),
                'results' => array_map(
                    fn($row) => ['source' => $row->source, 'timeresult' => transform::datetime($row->timeresult)],
                    array_values($results)
                ),
            ]);
        }
    }

    #[\Override]
    public static function export_user_preferences(int $userid) {
        foreach (consent::PREFERENCES as $name) {
            if (($value = get_user_preferences($name, null, $userid)) !== null) {
                $description = get_string("privacy:metadata:$name", 'block_waypost');
                $value = is_number($value) ? transform::datetime($value) : $value;
                writer::export_user_preference('block_waypost', $name, $value, $description);
            }
        }
    }

    #[\Override]
    public static function delete_data_for_all_users_in_context(\context $context) {
        if ($context instanceof \context_course) {
            erasure::everyone($context->instanceid);
        } else if ($context instanceof \context_user) {
            erasure::user($context->instanceid);
        }
    }

    #[\Override]
    public static function delete_data_for_user(approved_contextlist $contextlist) {
        foreach ($contextlist as $context) {
            self::delete($context, $contextlist->get_user()->id);
        }
    }

    #[\Override]
    public static function delete_data_for_users(approved_userlist $userlist) {
        foreach ($userlist->get_userids() as $userid) {
            self::delete($userlist->get_context(), $userid);
        }
    }

    /**
     * Deletes a user's data in a context.
     *
     * @param \context $context
     * @param int $userid
     */
    private static function delete(\context $context, int $userid): void {
        if (($courseid = self::courseid($context, $userid)) !== null) {
            erasure::user($userid, $courseid);
        }
    }

    /**
     * The course that a context stands for.
     *
     * @param \context $context
     * @param int $userid
     * @return int|null 0 for all of them, and null for none.
     */
    private static function courseid(\context $context, int $userid): ?int {
        return match (true) {
            $context instanceof \context_course => (int) $context->instanceid,
            $context instanceof \context_user && $context->instanceid == $userid => 0,
            default => null,
        };
    }
}
