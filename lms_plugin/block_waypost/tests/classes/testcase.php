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

namespace block_waypost\tests;

use block_waypost\local\iri;
use block_waypost\local\transport;
use mod_quiz\quiz_attempt;
use mod_quiz\quiz_settings;
use stdClass;

/**
 * A connected site, and a course with the block, a student and a teacher.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class testcase extends \advanced_testcase {
    /** @var fake_transport The backend. */
    protected fake_transport $backend;

    /** @var stdClass The course. */
    protected stdClass $course;

    /** @var stdClass Its student. */
    protected stdClass $student;

    /** @var stdClass Its teacher. */
    protected stdClass $teacher;

    #[\Override]
    protected function setUp(): void {
        global $CFG;
        require_once($CFG->libdir . '/gradelib.php');
        require_once($CFG->dirroot . '/mod/assign/locallib.php');
        require_once($CFG->dirroot . '/mod/quiz/locallib.php');

        parent::setUp();
        $this->resetAfterTest();
        // Some observers wait for a commit.
        $this->preventResetByRollback();
        $this->redirectMessages();
        set_config('url', 'https://waypost.example.com', 'block_waypost');
        set_config('key', 'secret', 'block_waypost');
        \core\di::set(transport::class, $this->backend = new fake_transport());
        $this->setAdminUser();
        $this->course = $this->getDataGenerator()->create_course(['enablecompletion' => 1, 'startdate' => time() - YEARSECS]);
        $this->student = $this->enrol();
        $this->teacher = $this->enrol('editingteacher');
        $this->add_block();
    }

    /**
     * Enrols a new user.
     *
     * @param string $role
     * @return stdClass
     */
    protected function enrol(string $role = 'student'): stdClass {
        return $this->getDataGenerator()->create_and_enrol($this->course, $role);
    }

    /**
     * Adds the block to the course.
     */
    protected function add_block(): void {
        $page = new \moodle_page();
        $page->set_course($this->course);
        $page->blocks->add_region(BLOCK_POS_RIGHT);
        $page->blocks->add_block('waypost', BLOCK_POS_RIGHT, 0, false, 'course-view-*');
    }

    /**
     * Removes it, and lets the tasks notice.
     */
    protected function remove_block(): void {
        global $DB;

        array_map('blocks_delete_instance', $DB->get_records('block_instances', ['blockname' => 'waypost']));
        $this->cron();
    }

    /**
     * Turns the standard log on, unbuffered.
     */
    protected function enable_log(): void {
        set_config('enabled_stores', 'logstore_standard', 'tool_log');
        set_config('buffersize', 0, 'logstore_standard');
        get_log_manager(true);
    }

    /**
     * Adds a module to the course.
     *
     * @param string $type
     * @param array $fields
     * @return \cm_info
     */
    protected function module(string $type, array $fields = []): \cm_info {
        $module = $this->getDataGenerator()->create_module($type, $fields + ['course' => $this->course->id]);
        return get_fast_modinfo($module->course)->get_cm($module->cmid);
    }

    /**
     * Adds a quiz with two statements, both true.
     *
     * @param array $fields
     * @return \cm_info
     */
    protected function quiz(array $fields = []): \cm_info {
        $cm = $this->module('quiz', $fields + ['grade' => 10]);
        foreach (['First', 'Second'] as $name) {
            $this->add_question($cm, 'truefalse', $name);
        }
        return $cm;
    }

    /**
     * Adds a question to a quiz.
     *
     * @param \cm_info $cm
     * @param string $type
     * @param string $name
     */
    protected function add_question(\cm_info $cm, string $type, string $name): void {
        $questions = $this->getDataGenerator()->get_plugin_generator('core_question');
        $category = $questions->create_question_category(['contextid' => $cm->context->id]);
        $question = $questions->create_question($type, null, ['category' => $category->id, 'name' => $name]);
        $quiz = quiz_settings::create($cm->instance);
        quiz_add_quiz_question($question->id, $quiz->get_quiz(), 0, 1);
        $quiz->get_grade_calculator()->recompute_quiz_sumgrades();
    }

    /**
     * The student hands in an attempt.
     *
     * @param \cm_info $cm
     * @param array $answers By slot: 1 for right, 0 for wrong, or an essay.
     * @return int Its id.
     */
    protected function attempt(\cm_info $cm, array $answers): int {
        $this->become($this->student);
        $number = count(quiz_get_user_attempts($cm->instance, $this->student->id)) + 1;
        $id = quiz_prepare_and_start_new_attempt(quiz_settings::create($cm->instance, $this->student->id), $number, null)->id;
        $attempt = quiz_attempt::create($id);
        $responses = array_map(fn($answer) => is_int($answer) ? ($answer ? 'True' : 'False') : $answer, $answers);
        $generator = $this->getDataGenerator()->get_plugin_generator('core_question');
        $attempt->process_submitted_actions(
            time(),
            false,
            $generator->get_simulated_post_data_for_questions_in_usage($attempt->get_question_usage(), $responses, false)
        );
        if (method_exists($attempt, 'process_submit')) {
            $attempt->process_submit(time(), false);
            $attempt->process_grade_submission(time());
        } else {
            $attempt->process_finish(time(), false);
        }
        $this->setAdminUser();
        return $id;
    }

    /**
     * Someone opens a module.
     *
     * @param \cm_info $cm
     * @param stdClass|null $user By default, the student.
     */
    protected function view(\cm_info $cm, ?stdClass $user = null): void {
        $this->become($user ?? $this->student);
        $class = "\\mod_$cm->modname\\event\\course_module_viewed";
        $other = $cm->modname === 'feedback' ? ['other' => ['anonymous' => 0]] : [];
        $class::create(['objectid' => $cm->instance, 'context' => $cm->context] + $other)->trigger();
        $this->setAdminUser();
    }

    /**
     * Logs the administrator in as the student, for the next action.
     */
    protected function log_in_as_student(): void {
        \core\session\manager::loginas($this->student->id, \context_system::instance(), false);
    }

    /**
     * Marks an assignment.
     *
     * @param \cm_info $cm
     * @param float $mark -1 for none.
     * @param stdClass|null $user By default, the student.
     */
    protected function mark(\cm_info $cm, float $mark, ?stdClass $user = null): void {
        $assign = new \assign($cm->context, $cm, $this->course);
        $grade = $assign->get_user_grade(($user ?? $this->student)->id, true);
        $grade->grade = $mark;
        $assign->update_grade($grade);
    }

    /**
     * A module's grade item.
     *
     * @param \cm_info $cm
     * @return \grade_item
     */
    protected function item(\cm_info $cm): \grade_item {
        return \grade_item::fetch(['itemmodule' => $cm->modname, 'iteminstance' => $cm->instance, 'itemnumber' => 0]);
    }

    /**
     * Runs the plugin's tasks until they have nothing left to do.
     *
     * @param bool $nightly Whether to run the nightly one too.
     */
    protected function cron(bool $nightly = false): void {
        global $DB;

        ob_start();
        try {
            (new \block_waypost\task\send())->execute();
            if ($nightly) {
                (new \block_waypost\task\check_results())->execute();
            }
            $due = "component = 'block_waypost' AND nextruntime <= ?";
            while ($record = current($DB->get_records_select('task_adhoc', $due, [time()], 'id'))) {
                $DB->delete_records('task_adhoc', ['id' => $record->id]);
                \core\task\manager::adhoc_task_from_record($record)->execute();
            }
            (new \block_waypost\task\send())->execute();
        } finally {
            ob_end_clean();
        }
    }

    /**
     * What the backend believes of a user once cron has run, in a form such as "scored /mod/assign/view.php?id=3 0.5".
     *
     * @param stdClass|null $user By default, the student.
     * @param string $verbs A pattern for the verbs to include.
     * @return string[] Sorted.
     */
    protected function records(?stdClass $user = null, string $verbs = '.*'): array {
        $this->cron();
        $lines = [];
        foreach ($this->backend->standing() as $statement) {
            $verb = basename($statement['verb']['id']);
            if (iri::userid($statement['actor']) == ($user ?? $this->student)->id && preg_match("/^($verbs)$/", $verb)) {
                $page = substr($statement['object']['id'], strlen(iri::page('')));
                $object = $statement['object']['definition']['name']['und'] ?? $page;
                $lines[] = trim("$verb $object " . ($statement['result']['score']['scaled'] ?? ''));
            }
        }
        sort($lines);
        return $lines;
    }

    /**
     * The last catalogue that the backend has once cron has run.
     *
     * @param int|null $courseid By default, the course.
     * @return array
     */
    protected function catalogue(?int $courseid = null): array {
        $this->cron();
        return array_column($this->backend->bodies('/v1/catalogue'), null, 'course')[iri::course($courseid ?? $this->course->id)];
    }

    /**
     * Changes user, unless someone is logged in as them already.
     *
     * @param stdClass $user
     */
    private function become(stdClass $user): void {
        if (!\core\session\manager::is_loggedinas()) {
            $this->setUser($user);
        }
    }
}
