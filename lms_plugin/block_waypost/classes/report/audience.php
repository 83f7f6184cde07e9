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

use block_waypost\local\consent;
use block_waypost\local\course;
use block_waypost\local\iri;
use context_course;
use core_text;
use moodle_exception;
use stdClass;

/**
 * Which learners the current user may see in a course's report, and what they may do there.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class audience {
    /** @var context_course */
    public readonly context_course $context;

    /** @var int[] The active students of the course, or of the chosen group. */
    public readonly array $userids;

    /** @var bool Whether separate groups keep the user to their own. */
    private bool $confined;

    /** @var stdClass[] The groups that they may choose from, by id. */
    private array $groups;

    /** @var stdClass[]|null The learners' name fields, by id, once they are needed. */
    private ?array $users = null;

    /**
     * Works it out. A teacher who is kept to their groups is refused if they have none, or ask for another.
     *
     * @param stdClass $course
     */
    public function __construct(
        /** @var stdClass The course. */
        public readonly stdClass $course,
    ) {
        global $USER;
        $this->context = context_course::instance($course->id);
        $this->confined = groups_get_course_groupmode($course) == SEPARATEGROUPS && !$this->can('moodle/site:accessallgroups');
        $this->groups = groups_get_all_groups($course->id, $this->confined ? $USER->id : 0, $course->defaultgroupingid);
        $chosen = (int) groups_get_course_group($course, true, $this->groups);
        if ($this->confined && !isset($this->groups[$chosen])) {
            throw new moodle_exception('report_moodle_nogroup', 'block_waypost', course_get_url($course));
        }
        if ($this->confined && optional_param('group', $chosen, PARAM_INT) !== $chosen) {
            throw $this->refusal();
        }
        $students = course::learner_ids($course->id);
        $members = $chosen ? array_keys(groups_get_members($chosen, 'u.id')) : $students;
        $this->userids = array_values(array_intersect($students, $members));
    }

    /**
     * Refuses unless every one of these users is among the learners shown.
     *
     * @param int[] $userids
     */
    public function require_learners(array $userids): void {
        if (array_diff($userids, $this->userids)) {
            throw $this->refusal();
        }
    }

    /**
     * Whether the user has a capability in the course.
     *
     * @param string $capability
     * @return bool
     */
    public function can(string $capability): bool {
        return has_capability($capability, $this->context);
    }

    /**
     * What the user may do, as the backend's Viewer.
     *
     * @return array
     */
    public function viewer(): array {
        global $CFG;
        $controls = $this->can('block/waypost:manage') ? ($this->confined ? 'lms_groups' : 'all') : 'none';
        $groups = $this->confined ? $this->groups : groups_get_all_groups($this->course->id);
        return [
            'controls' => $controls,
            'lms_groups' => (object) array_map(fn(stdClass $group) => $this->plain($group->name), $groups),
            'message' => $CFG->messaging && $this->can('moodle/site:sendmessage') && $this->can('moodle/course:bulkmessaging'),
            'make_group' => $this->can('moodle/course:managegroups') && $this->can('moodle/course:viewhiddengroups'),
            'pass_mark' => $controls === 'all' ? format_float(course::pass_mark($this->course->id), 2, true, true) : null,
        ];
    }

    /**
     * The name of one of the learners shown. Names stay in Moodle.
     *
     * @param int $userid
     * @return string Plain text.
     */
    public function name(int $userid): string {
        global $DB;
        $fields = implode(', ', ['id', ...\core_user\fields::get_name_fields()]);
        $this->users ??= $DB->get_records_list('user', 'id', $this->userids, '', $fields);
        return isset($this->users[$userid]) ? fullname($this->users[$userid], $this->can('moodle/site:viewfullnames')) : '';
    }

    /**
     * The learners shown whose name holds some text.
     *
     * @param string $search
     * @return int[]
     */
    public function named(string $search): array {
        // Taking off accents is slow, and most names have none.
        $fold = fn(string $text) => core_text::strtolower(ctype_print($text) ? $text : core_text::specialtoascii($text));
        $search = $fold($search);
        return array_values(array_filter($this->userids, fn(int $id) => str_contains($fold($this->name($id)), $search)));
    }

    /**
     * Users as the backend knows them. Those who do not take part are left out, so that no request names them.
     *
     * @param int[] $userids
     * @return array[]
     */
    public static function agents(array $userids): array {
        return array_map(iri::agent(...), consent::filter($userids));
    }

    /**
     * A name from the course as plain text, in the reader's language.
     *
     * @param string $name
     * @return string
     */
    private function plain(string $name): string {
        return html_entity_decode(format_string($name, true, ['context' => $this->context]), ENT_QUOTES | ENT_HTML5);
    }

    /**
     * The error for a learner or group that is not the user's to see.
     *
     * @return moodle_exception
     */
    private function refusal(): moodle_exception {
        return new moodle_exception('report_moodle_otherlearner', 'block_waypost', page::url($this->course->id));
    }
}
