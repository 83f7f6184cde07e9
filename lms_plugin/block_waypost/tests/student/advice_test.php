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

use block_waypost\local\iri;
use block_waypost\tests\testcase;
use cm_info;
use mod_quiz\quiz_settings;

/**
 * Tests of what is asked of the backend, and of the checks on its answer.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers     \block_waypost\student\advice
 * @covers     \block_waypost\student\offer
 * @covers     \block_waypost\student\course_order
 * @covers     \block_waypost\student\reason
 * @covers     \block_waypost\student\activity
 */
final class advice_test extends testcase {
    /**
     * An item as the backend sends it.
     *
     * @param cm_info $cm
     * @param string $code
     * @param array $fields
     * @return array
     */
    private static function entry(cm_info $cm, string $code = 'not_opened', array $fields = []): array {
        return $fields + ['id' => iri::module($cm), 'reason' => 'In English', 'reason_code' => $code, 'reason_params' => []];
    }

    /**
     * What the student is shown as up next.
     *
     * @param array[]|null $items The backend's answer; null to leave it as it is.
     * @param int $current
     * @return array[]
     */
    private function shown(?array $items, int $current = 0): array {
        global $PAGE;

        if ($items !== null) {
            $answer = ['next' => $items, 'review' => [], 'paused' => false];
            $this->backend->answers['/v1/recommendations'] = [200, json_encode($answer)];
        }
        $this->setUser($this->student);
        return (new advice(viewer::admit($this->course->id), 3, $current))->export('next', $PAGE->get_renderer('core'));
    }

    public function test_what_the_learner_cannot_use_is_neither_offered_nor_shown(): void {
        set_config('allowstealth', 1);
        $grouping = $this->getDataGenerator()->create_grouping(['courseid' => $this->course->id]);
        $later = ['op' => '&', 'c' => [['type' => 'date', 'd' => '>=', 't' => time() + DAYSECS]], 'showc' => [true]];
        $modules = [
            $open = $this->module('page'),
            $this->module('page', ['visible' => 0]),
            $this->module('page', ['visibleoncoursepage' => 0]),
            $this->module('page', ['availability' => json_encode($later)]),
            $this->module('forum', ['groupmode' => SEPARATEGROUPS, 'groupingid' => $grouping->id]),
            $this->module('label'),
            $this->quiz(['timeopen' => time() + DAYSECS]),
            $this->module('page', ['course' => $this->getDataGenerator()->create_course()->id]),
        ];
        $this->assertEquals([$open->id], array_column($this->shown(array_map(self::entry(...), $modules)), 'cmid'));
        $this->assertSame([iri::module($open)], $this->backend->bodies('/v1/recommendations')[0]['candidates']);
    }

    public function test_a_groupings_activity_is_offered_to_its_members(): void {
        $generator = $this->getDataGenerator();
        $grouping = $generator->create_grouping(['courseid' => $this->course->id]);
        $group = $generator->create_group(['courseid' => $this->course->id]);
        groups_assign_grouping($grouping->id, $group->id);
        groups_add_member($group, $this->student);
        $forum = $this->module('forum', ['groupmode' => SEPARATEGROUPS, 'groupingid' => $grouping->id]);
        $this->assertCount(1, $this->shown([self::entry($forum)]));
    }

    public function test_moodle_has_the_last_word_on_attempts(): void {
        [$spent, $begun] = [$this->quiz(['attempts' => 1]), $this->quiz()];
        $this->attempt($spent, [1 => 0, 2 => 0]);
        $this->setUser($this->student);
        quiz_prepare_and_start_new_attempt(quiz_settings::create($begun->instance, $this->student->id), 1, null);

        $this->assertSame([], $this->shown([self::entry($spent, 'retry_ready'), self::entry($begun, 'review_attempt')]));
        $this->assertCount(1, $this->shown([self::entry($spent, 'review_attempt')]));
        $request = $this->backend->bodies('/v1/recommendations')[0];
        $this->assertSame([[iri::module($spent)], [iri::module($begun)]], [$request['no_retry'], $request['attempting']]);
    }

    public function test_a_link_goes_only_to_a_chapter_that_the_book_shows(): void {
        [$book, $other] = [$this->module('book'), $this->module('book')];
        $chapter = fn(cm_info $cm, int $hidden) => $this->getDataGenerator()->get_plugin_generator('mod_book')
            ->create_chapter(['bookid' => $cm->instance, 'title' => 'Cells', 'hidden' => $hidden])->id;
        $ids = [$chapter($book, 0), $chapter($book, 1), $chapter($other, 0)];

        $shown = $this->shown(array_map(fn($id) => self::entry($book, 'unfinished', ['part' => "chapter:$id"]), $ids));
        $url = iri::module($book);
        $this->assertSame(["$url&chapterid=$ids[0]", $url, $url], array_column($shown, 'url'));
        $this->assertSame(['Chapter: Cells', '', ''], array_column($shown, 'chapter'));
    }

    public function test_reasons_use_moodles_names_and_survive_a_newer_backend(): void {
        [$first, $second] = [$this->module('page', ['name' => 'Salt & water']), $this->module('page')];
        $params = ['title' => 'An old name', 'resource' => iri::module($first)];
        $shown = $this->shown([self::entry($second, 'next_in_order', ['reason_params' => $params]), self::entry($first, 'new')]);
        $this->assertSame(['Comes next after “Salt & water”', 'In English'], array_column($shown, 'reason'));
    }

    public function test_without_a_backend_the_course_order_skips_what_is_done(): void {
        $this->enable_log();
        $this->module('forum', ['type' => 'news']);
        $pages = array_map(fn() => $this->module('page', ['completion' => COMPLETION_TRACKING_MANUAL]), range(0, 5));
        $this->view($pages[0]);
        (new \completion_info($this->course))->update_state($pages[2], COMPLETION_COMPLETE, $this->student->id);
        $this->backend->go_down();

        $ids = array_map(fn(cm_info $cm) => $cm->id, $pages);
        $this->assertEquals([$ids[1], $ids[3], $ids[4]], array_column($this->shown(null), 'cmid'));
        $this->assertEquals([$ids[5], $ids[1], $ids[3]], array_column($this->shown(null, $ids[4]), 'cmid'));
    }

    public function test_the_course_order_has_subsections_in_their_place(): void {
        \core\plugininfo\mod::enable_plugin('subsection', 1);
        $first = $this->module('page', ['section' => 1]);
        $inner = $this->module('subsection', ['section' => 1])->get_delegated_section_info();
        $last = $this->module('page', ['section' => 2]);
        $second = $this->module('page', ['section' => $inner->section]);
        $this->backend->go_down();

        $this->assertEquals([$first->id, $second->id, $last->id], array_column($this->shown(null), 'cmid'));
    }
}
