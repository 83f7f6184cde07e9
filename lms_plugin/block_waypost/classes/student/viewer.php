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

namespace block_waypost\student;

use block_waypost\local\backend;
use block_waypost\local\backend_exception;
use block_waypost\local\consent;
use block_waypost\local\course;
use context_course;
use core\session\manager;
use core_external\external_api;
use moodle_exception;
use moodle_url;
use stdClass;

/**
 * The current user as a learner in one course. Students' functions take no user id, so nobody can ask about another.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class viewer {
    /**
     * Constructor.
     *
     * @param stdClass $course
     * @param int $userid
     */
    private function __construct(
        /** @var stdClass The course. */
        public readonly stdClass $course,
        /** @var int The learner. */
        public readonly int $userid,
    ) {
    }

    /**
     * Whether the current user is a learner in a course that uses Waypost.
     *
     * @param int $courseid
     * @return bool
     */
    public static function is_served(int $courseid): bool {
        global $USER;
        return isloggedin() && course::uses_waypost($courseid) && course::is_learner($courseid, $USER->id);
    }

    /**
     * Admits the caller of an external function to a course.
     *
     * @param int $courseid
     * @return self
     * @throws moodle_exception If they are not a learner there, or the course does not use Waypost.
     */
    public static function admit(int $courseid): self {
        global $USER;

        external_api::validate_context(context_course::instance($courseid));
        if (!self::is_served($courseid)) {
            throw new moodle_exception('student_notserved', 'block_waypost');
        }
        return new self(get_course($courseid), $USER->id);
    }

    /**
     * The address of "My learning".
     *
     * @param int $courseid
     * @return moodle_url
     */
    public static function learning_url(int $courseid): moodle_url {
        return new moodle_url('/blocks/waypost/learning.php', ['id' => $courseid]);
    }

    /**
     * Whether Waypost may follow this learner.
     *
     * @return bool
     */
    public function takes_part(): bool {
        return consent::allows($this->userid);
    }

    /**
     * Whether it is the learner at the keyboard. Someone logged in as them may look, but not speak for them.
     *
     * @return bool
     */
    public function in_person(): bool {
        return !manager::is_loggedinas();
    }

    /**
     * Stops someone who is logged in as the learner.
     *
     * @throws moodle_exception
     */
    public function require_in_person(): void {
        if (!$this->in_person()) {
            throw new moodle_exception('student_loggedinas', 'block_waypost');
        }
    }

    /**
     * Asks the backend about this learner.
     *
     * @param string $path
     * @param array $body
     * @return array
     */
    public function ask(string $path, array $body): array {
        global $OUTPUT, $PAGE;

        // Asking closes the session, which rendering the first template would write to (it sets up the navigation).
        $PAGE->initialise_theme_and_output();
        $PAGE->requires->get_config_for_javascript($PAGE, $OUTPUT);
        return backend::ask($this->course->id, $this->userid, $path, $body);
    }

    /**
     * Tells the backend something that the learner has said.
     *
     * @param string $path
     * @param array $body
     * @throws moodle_exception If it is not theirs to say, or was not saved.
     */
    public function say(string $path, array $body): void {
        $this->require_in_person();
        if (!$this->takes_part()) {
            throw new moodle_exception('student_off', 'block_waypost');
        }
        try {
            $this->ask($path, $body);
        } catch (backend_exception) {
            throw new moodle_exception('student_notsaved', 'block_waypost');
        }
    }
}
