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

namespace block_waypost\report;

use block_waypost\local\backend;
use block_waypost\local\backend_exception;
use block_waypost\local\course;
use core\output\notification;
use moodle_exception;
use moodle_url;

/**
 * Carries out the report's forms: those that are Moodle's own business here, and the rest through the backend.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class actions {
    /** @var string[] The fields that the backend's forms can hold, beside their lists. */
    private const FIELDS = ['resource', 'audience', 'mode', 'cluster', 'name'];

    /** @var int[] The learners that the form is about. */
    private array $userids;

    /**
     * Constructor. It refuses a form about any learner whom the user may not see.
     *
     * @param audience $audience
     * @param moodle_url $back
     */
    public function __construct(
        /** @var audience Who is acting, and on whom they may. */
        private readonly audience $audience,
        /** @var moodle_url The page that the form was on. */
        private readonly moodle_url $back,
    ) {
        $whom = optional_param('whom', '', PARAM_SEQUENCE);
        $userids = $whom ? array_map('intval', explode(',', $whom)) : optional_param_array('learners', [], PARAM_INT);
        $this->userids = array_values(array_unique($userids));
        $audience->require_learners($this->userids);
    }

    /**
     * Does it and redirects, or prints the form that asks for the rest.
     *
     * @param string $action
     */
    public function carry_out(string $action): void {
        if (!in_array($action, ['message', 'make_group', 'contacted', 'uncontacted'])) {
            require_capability('block/waypost:manage', $this->audience->context);
        }
        match ($action) {
            'message' => $this->ask($action, message_form::class),
            'make_group' => $this->ask($action, group_form::class),
            'pass_mark' => $this->set_pass_mark(),
            default => $this->pass_on($action),
        };
    }

    /**
     * Shows a form about the chosen learners, and has it do its work once it is filled in.
     *
     * @param string $action
     * @param string $class A learners_form.
     */
    private function ask(string $action, string $class): void {
        global $OUTPUT;
        $this->require_right($this->audience->viewer()[$action]);
        if (!$this->userids) {
            redirect(new moodle_url($this->back, ['said' => 'tick_first']));
        }
        $form = new $class($this->back, $action, $this->audience, $this->userids);
        if ($form->is_cancelled()) {
            redirect($this->back);
        } else if ($data = $form->get_data()) {
            $form->carry_out($data);
            redirect($this->back);
        }
        echo $OUTPUT->header() . $OUTPUT->heading(get_string("report_do_$action", 'block_waypost'));
        echo $form->render() . $OUTPUT->footer();
    }

    /**
     * Sets the course's pass mark, which Moodle keeps.
     */
    private function set_pass_mark(): void {
        $this->require_right($this->audience->viewer()['controls'] === 'all');
        $mark = unformat_float(rtrim(required_param('passmark', PARAM_RAW_TRIMMED), '% '), true);
        if (!is_float($mark) || $mark < 0 || $mark > 100) {
            redirect($this->back, get_string('error_passmark', 'block_waypost'), null, notification::NOTIFY_ERROR);
        }
        course::set_pass_mark($this->audience->course->id, $mark);
        redirect(new moodle_url($this->back, ['said' => 'saved']));
    }

    /**
     * Hands the form to the backend, which keeps the controls and the contacted marks.
     *
     * @param string $action
     */
    private function pass_on(string $action): void {
        $fields = array_map(fn(string $name) => optional_param($name, null, PARAM_RAW), array_combine(self::FIELDS, self::FIELDS));
        try {
            $outcome = backend::ask_course($this->audience->course->id, '/v1/report/form', [
                'action' => $action,
                'viewer' => $this->audience->viewer(),
                'fields' => (object) array_filter($fields, 'is_string'),
                'resources' => array_values(optional_param_array('resources', [], PARAM_RAW)),
                'learners' => audience::agents($this->userids),
            ]);
        } catch (backend_exception) {
            // The session is closed by now, so a notification could not be left in it.
            redirect(new moodle_url($this->back, ['unsaved' => 1]));
        }
        $then = (new slots($this->audience))->fill($outcome['then']) ?? $this->back;
        redirect(new moodle_url($then, ['said' => $outcome['said']]));
    }

    /**
     * Refuses what the report did not offer to this user.
     *
     * @param bool $allowed
     */
    private function require_right(bool $allowed): void {
        if (!$allowed) {
            throw new moodle_exception('nopermissions', 'error', $this->back, get_string('nav_report', 'block_waypost'));
        }
    }
}
