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
 * The description of a course, and how it follows edits.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\catalogue
 * @covers \block_waypost\local\catalogue_sync
 * @covers \block_waypost\local\members
 */
final class catalogue_test extends \block_waypost\tests\testcase {
    /**
     * A user's entry in the catalogue.
     *
     * @param \stdClass $user
     * @return array|null
     */
    private function member(\stdClass $user): ?array {
        $members = $this->catalogue()['members'];
        return current(array_filter($members, fn($member) => iri::userid($member['learner']) == $user->id)) ?: null;
    }

    public function test_order_sections_and_subsections(): void {
        \core\plugininfo\mod::enable_plugin('subsection', 1);
        $this->module('page', ['name' => 'Last', 'section' => 2]);
        $this->module('page', ['name' => 'First', 'section' => 1]);
        $this->module('label', ['section' => 1]);
        $subsection = $this->module('subsection', ['name' => 'Inner', 'section' => 1]);
        $this->module('page', ['name' => 'Third', 'section' => 1, 'visible' => 0]);
        $this->module('page', ['name' => 'Second', 'section' => $subsection->get_delegated_section_info()->section]);

        $resources = $this->catalogue()['resources'];
        $this->assertSame(['First', 'Second', 'Third', 'Last'], array_column($resources, 'title'));
        $this->assertSame('Inner', $resources[1]['section_title']);
        $this->assertSame($resources[0]['section'], $resources[2]['section']);
    }

    public function test_text_tags_parts_dates_and_pass_grades(): void {
        $this->module('page', ['name' => 'Mean & <b>median</b>', 'content' => '<p>Caf&eacute; sums</p>', 'tags' => ['R & D']]);
        $book = $this->module('book');
        $chapters = $this->getDataGenerator()->get_plugin_generator('mod_book');
        $chapter = $chapters->create_chapter(['bookid' => $book->instance, 'title' => 'Range', 'content' => 'Wide']);
        $chapters->create_chapter(['bookid' => $book->instance, 'hidden' => 1]);
        $quiz = $this->quiz(['timeopen' => 1800000000, 'timeclose' => 1900000000, 'gradepass' => 8]);
        $category = $this->getDataGenerator()->get_plugin_generator('core_question')
            ->create_question_category(['contextid' => $quiz->context->id]);
        \mod_quiz\quiz_settings::create($quiz->instance)->get_structure()
            ->add_random_questions(0, 1, ['filter' => ['category' => ['jointype' => 1, 'values' => [$category->id]]]]);
        $this->module('assign', ['duedate' => 1900000000, 'visible' => 0]);

        [$page, $book, $quiz, $hidden] = $this->catalogue()['resources'];
        $this->assertSame(['Mean & median', ['R & D']], [$page['title'], $page['tags']]);
        $this->assertStringContainsString('Café sums', $page['text']);
        $this->assertSame([['id' => "chapter:$chapter->id", 'title' => 'Range', 'text' => 'Wide']], $book['parts']);
        $this->assertSame(['First', 'Second'], array_column($quiz['parts'], 'title'));
        $this->assertSame(['2027-01-15T08:00:00Z', '2030-03-17T17:46:40Z'], [$quiz['opens'], $quiz['due']]);
        $this->assertSame(0.8, $quiz['pass_mark']);
        $this->assertArrayNotHasKey('due', $hidden);
        $this->assertArrayNotHasKey('pass_mark', $hidden);
    }

    public function test_a_learners_request_carries_edits_without_cron(): void {
        $page = $this->module('page');
        $quiz = $this->quiz();
        $sent = function () {
            backend::ask($this->course->id, $this->student->id, '/v1/recommendations');
            return current(array_slice($this->backend->bodies('/v1/catalogue'), -1));
        };
        $sent();
        set_coursemodule_name($page->id, 'Renamed');
        $this->assertSame('Renamed', $sent()['resources'][0]['title']);
        \core_tag_tag::set_item_tags('core', 'course_modules', $page->id, $page->context, ['new']);
        $this->assertSame(['new'], $sent()['resources'][0]['tags']);
        $this->add_question($quiz, 'truefalse', 'Third');
        $this->assertCount(3, $sent()['resources'][1]['parts']);
        $item = $this->item($quiz);
        $item->gradepass = 7;
        $item->update();
        $this->assertSame(0.7, $sent()['resources'][1]['pass_mark']);
        $this->enrol();
        $this->assertCount(3, $sent()['members']);
        course::set_pass_mark($this->course->id, 40);
        $this->assertSame(0.4, $sent()['pass_mark']);
        course_delete_module($page->id);
        $this->assertCount(1, $sent()['resources']);
    }

    public function test_an_unchanged_catalogue_is_not_sent_again_whoever_asks(): void {
        $this->module('page', ['visible' => 0]);
        $this->quiz();
        $this->cron();
        rebuild_course_cache($this->course->id);
        $this->setUser($this->student);
        backend::ask($this->course->id, $this->student->id, '/v1/recommendations');
        $this->assertCount(1, $this->backend->bodies('/v1/catalogue'));
    }

    public function test_members_and_their_stays(): void {
        $generator = $this->getDataGenerator();
        $former = $generator->create_and_enrol($this->course, 'student', null, 'manual', 1600000000, 1700000000);
        $suspended = $generator->create_and_enrol($this->course, 'student', null, 'manual', 0, 0, ENROL_USER_SUSPENDED);
        $locked = $this->enrol();
        $this->assertArrayNotHasKey('until', $this->member($locked));
        user_update_user((object) ['id' => $locked->id, 'suspended' => 1], false);

        $this->assertSame(['learner' => iri::agent($this->teacher->id), 'role' => 'staff'], $this->member($this->teacher));
        $this->assertSame('2020-09-13T12:26:40Z', $this->member($former)['from']);
        $this->assertSame('2023-11-14T22:13:20Z', $this->member($former)['until']);
        $this->assertArrayHasKey('until', $this->member($suspended));
        $this->assertArrayHasKey('until', $this->member($locked));
        $this->assertEquals([$this->student->id], course::learner_ids($this->course->id));
    }

    public function test_own_deadlines(): void {
        $generator = $this->getDataGenerator();
        [$outsider, $group] = [$this->enrol(), $generator->create_group(['courseid' => $this->course->id])];
        groups_add_member($group, $this->student);
        $only = json_encode(['op' => '&', 'c' => [['type' => 'group', 'id' => (int) $group->id]], 'showc' => [false]]);
        $assign = $this->module('assign', ['duedate' => 1800000000, 'availability' => $only]);
        $quiz = $this->quiz(['timeclose' => 1800000000]);
        $overrides = $generator->get_plugin_generator('mod_quiz');
        $overrides->create_override(['quiz' => $quiz->instance, 'userid' => $this->student->id, 'timeclose' => 1850000000]);
        $overrides->create_override(['quiz' => $quiz->instance, 'groupid' => $group->id, 'timeclose' => 1890000000]);
        $this->cron();
        (new \assign($assign->context, $assign, $this->course))->save_user_extension($this->student->id, 1900000000);

        $this->assertSame(
            [iri::module($assign) => iri::time(1900000000), iri::module($quiz) => iri::time(1850000000)],
            $this->member($this->student)['due']
        );
        $this->assertSame([iri::module($assign) => null], $this->member($outsider)['due']);
    }

    public function test_a_rejected_catalogue_is_reported_and_stops_nothing(): void {
        $this->backend->answers['/v1/catalogue'] = [413, '{"detail": "too large"}'];
        $this->view($this->module('page'));

        $this->assertCount(1, $this->records());
        $this->assertSame([], backend::ask($this->course->id, $this->student->id, '/v1/recommendations'));
        $this->assertStringContainsString('too large', (new \block_waypost\check\connection())->get_result()->get_summary());
    }

    public function test_a_hidden_groups_deadlines_are_the_same_whoever_asks(): void {
        global $DB;

        $outsider = $this->enrol();
        $hidden = ['courseid' => $this->course->id, 'visibility' => GROUPS_VISIBILITY_NONE];
        groups_add_member($group = $this->getDataGenerator()->create_group($hidden), $this->student);
        $rule = fn($op, $condition) => json_encode(['op' => $op, 'c' => [$condition], 'showc' => [false], 'show' => false]);
        $ingroup = ['type' => 'group', 'id' => (int) $group->id];
        $work = fn($section, $availability) => iri::module(
            $this->module('assign', ['duedate' => 1800000000, 'section' => $section, 'availability' => $availability])
        );
        $theirs = $work(1, $rule('&', $ingroup));
        $others = $work(1, $rule('!&', $ingroup));
        $work(1, $rule('&', ['type' => 'date', 'd' => '>=', 't' => 1700000000]));
        $both = $work(2, $rule('&', ['type' => 'group']));
        $DB->set_field('course_sections', 'availability', $rule('&', $ingroup), ['course' => $this->course->id, 'section' => 2]);
        rebuild_course_cache($this->course->id);

        foreach ([get_admin(), $this->student, $outsider] as $user) {
            $this->setUser($user);
            $due = array_column(catalogue::build($this->course->id)['members'], 'due');
            $this->assertSame([[$others => null], [$theirs => null, $both => null]], $due);
        }
    }
}
