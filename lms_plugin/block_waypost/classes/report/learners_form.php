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

use moodle_url;
use stdClass;

defined('MOODLE_INTERNAL') || die();

require_once($CFG->libdir . '/formslib.php');

/**
 * A form that does something for the learners who were chosen in the report. It names them first.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class learners_form extends \moodleform {
    /**
     * Constructor.
     *
     * @param moodle_url $back
     * @param string $action
     * @param audience $audience
     * @param int[] $userids
     */
    public function __construct(
        moodle_url $back,
        /** @var string The report's action that led here. */
        private readonly string $action,
        /** @var audience Who is acting, and in which course. */
        protected readonly audience $audience,
        /** @var int[] The learners, all of them in the audience. */
        protected readonly array $userids,
    ) {
        // As text, so that its query stays in the address.
        parent::__construct($back->out(false));
    }

    /**
     * Does what the form is for, and leaves a notification that says so.
     *
     * @param stdClass $data
     */
    abstract public function carry_out(stdClass $data): void;

    /**
     * Adds the form's own fields.
     */
    abstract protected function add_fields(): void;

    #[\Override]
    protected function definition(): void {
        $this->_form->addElement('hidden', 'action', $this->action);
        $this->_form->setType('action', PARAM_ALPHAEXT);
        $this->_form->addElement('hidden', 'whom', implode(',', $this->userids));
        $this->_form->setType('whom', PARAM_SEQUENCE);
        $label = get_string('report_moodle_chosen', 'block_waypost', ['count' => count($this->userids)]);
        $this->_form->addElement('static', 'names', $label, $this->names($this->userids));
        $this->add_fields();
        $this->add_action_buttons(true, get_string("report_do_$this->action", 'block_waypost'));
    }

    /**
     * Some learners' names, as HTML.
     *
     * @param int[] $userids
     * @return string
     */
    protected function names(array $userids): string {
        return s(implode(get_string('listsep', 'langconfig') . ' ', array_map($this->audience->name(...), $userids)));
    }
}
