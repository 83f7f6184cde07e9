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
 * Questions asked while someone waits. Each first tells the backend what the answer depends on, so none needs cron.
 *
 * They close the session, or the user's other pages would wait for the backend too.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class backend {
    /** @var int Seconds without asking after a timeout, so that a hung backend cannot tie up Moodle's PHP workers. */
    private const PAUSE = 30;

    /** @var string[] The routes that take statements along with the question. */
    private const TAKE_STATEMENTS = ['/v1/recommendations', '/v1/profile'];

    /**
     * Asks about one learner, who need not be the current user.
     *
     * @param int $courseid
     * @param int $userid
     * @param string $path
     * @param array $body The course, the learner and their withheld results are added.
     * @return array
     * @throws backend_exception
     */
    public static function ask(int $courseid, int $userid, string $path, array $body = []): array {
        self::require_use($courseid);
        if (!consent::allows($userid)) {
            throw new backend_exception(403, get_string('error_noconsent', 'block_waypost'));
        }
        return self::unless_paused(function () use ($courseid, $userid, $path, $body) {
            $client = new client();
            $delivery = new delivery($client, client::INTERACTIVE);
            $own = ['courseid' => $courseid, 'userid' => $userid];
            $consentknown = $delivery->calls('userid = :userid', ['userid' => $userid]);
            catalogue_sync::send($courseid, $client, $delivery);

            $pending = [];
            if ($consentknown && in_array($path, self::TAKE_STATEMENTS)) {
                $pending = outbox::statements($own, delivery::BATCH, 'id DESC');
                $body['statements'] = array_map('json_decode', array_values($pending));
            } else {
                $delivery->statements($own);
            }
            $about = ['course' => iri::course($courseid), 'learner' => iri::agent($userid)];
            $answer = $client->post($path, $about + withheld::fields($courseid, $userid) + $body);
            outbox::acknowledge(array_keys($pending));
            return $answer;
        });
    }

    /**
     * Asks about a course, for a teacher.
     *
     * @param int $courseid
     * @param string $path
     * @param array $body The course is added.
     * @return array
     * @throws backend_exception
     */
    public static function ask_course(int $courseid, string $path, array $body = []): array {
        self::require_use($courseid);
        \core\session\manager::write_close();
        $client = new client(client::REPORT);
        $delivery = new delivery($client, 2);
        catalogue_sync::send($courseid, $client, $delivery);
        $delivery->calls('courseid IN (0, :courseid)', ['courseid' => $courseid]);
        $delivery->statements(['courseid' => $courseid]);
        $delivery->impressions(['courseid' => $courseid]);
        return $client->post($path, ['course' => iri::course($courseid)] + $body);
    }

    /**
     * Delivers a user's queued calls if that can be done now. The scheduled task does it otherwise.
     *
     * @param int $userid
     * @return bool Whether they were delivered.
     */
    public static function try_calls(int $userid): bool {
        $delivery = new delivery(new client(), client::INTERACTIVE);
        try {
            return self::unless_paused(fn() => $delivery->calls('userid = :userid', ['userid' => $userid]));
        } catch (backend_exception) {
            return false;
        }
    }

    /**
     * Ends the pause that follows a timeout.
     */
    public static function resume(): void {
        \cache::make('block_waypost', 'backend')->delete('pauseduntil');
    }

    /**
     * Refuses a course that does not use Waypost, and starts one that has just begun to.
     *
     * @param int $courseid
     * @throws backend_exception
     */
    private static function require_use(int $courseid): void {
        if (!course::uses_waypost($courseid)) {
            throw new backend_exception(403, get_string('error_notused', 'block_waypost'));
        }
        if (!course::state($courseid)->active) {
            course::start($courseid);
        }
    }

    /**
     * Talks to the backend, unless it has just timed out.
     *
     * @param callable $talk
     * @return mixed What that returns.
     * @throws backend_exception
     */
    private static function unless_paused(callable $talk): mixed {
        $cache = \cache::make('block_waypost', 'backend');
        if ($cache->get('pauseduntil') > time()) {
            throw new backend_exception(0, get_string('connection_timeout', 'block_waypost'));
        }
        \core\session\manager::write_close();
        try {
            return $talk();
        } catch (backend_exception $e) {
            if ($e->curlerror === CURLE_OPERATION_TIMEDOUT) {
                $cache->set('pauseduntil', time() + self::PAUSE);
            }
            throw $e;
        }
    }
}
