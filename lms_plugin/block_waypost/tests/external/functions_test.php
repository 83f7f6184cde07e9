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

namespace block_waypost\external;

use block_waypost\local\consent;
use block_waypost\local\iri;
use block_waypost\output\mobile;
use block_waypost\tests\testcase;
use core_external\external_api;

/**
 * Tests of the students' external functions, called as a browser calls them.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers     \block_waypost\external\answer_notice
 * @covers     \block_waypost\external\correct_belief
 * @covers     \block_waypost\external\get_learning
 * @covers     \block_waypost\external\get_panel
 * @covers     \block_waypost\external\give_feedback
 * @covers     \block_waypost\external\record_shown
 * @covers     \block_waypost\output\beliefs
 * @covers     \block_waypost\output\learning
 * @covers     \block_waypost\output\mobile
 * @covers     \block_waypost\output\notice
 * @covers     \block_waypost\output\panel
 * @covers     \block_waypost\student\viewer
 */
final class functions_test extends testcase {
    /** @var \cm_info The page that the backend recommends. */
    private \cm_info $page;

    /** @var \cm_info A hidden page. */
    private \cm_info $hidden;

    #[\Override]
    protected function setUp(): void {
        parent::setUp();
        $this->page = $this->module('page', ['name' => 'Cells {{ 6 * 7 }}']);
        $this->hidden = $this->module('page', ['name' => 'The answers', 'visible' => 0]);
        [$page, $hidden] = [['id' => iri::module($this->page)], ['id' => iri::module($this->hidden)]];
        $this->backend->answers['/v1/recommendations'] = [200, json_encode([
            'next' => [$page + ['reason_code' => 'start_here', 'reason_params' => []]], 'review' => [], 'paused' => false,
        ])];
        $this->backend->answers['/v1/profile'] = [200, json_encode([
            'habits' => [
                ['name' => 'cramming', 'value' => 0.9, 'corrected' => false],
                ['name' => 'brand_new', 'value' => 0.9, 'corrected' => false],
            ],
            'preferences' => [['type' => 'page', 'value' => 1, 'corrected' => true]],
            'mastery' => [['topic' => 't', 'title' => '<b>Cells</b>', 'value' => 0.5, 'evidence' => 3, 'corrected' => false]],
            'last_session' => [
                'start' => '2026-03-02T10:00:00Z', 'end' => '2026-03-02T10:20:00Z', 'opened' => [$page, $hidden],
                'completed' => [], 'answers' => 4, 'mistakes' => 1,
            ],
            'current_session' => null,
            'feedback' => [$hidden + ['hidden' => 'known', 'rating' => null]],
        ])];
        $this->setUser($this->student);
    }

    /**
     * Calls a function in the course.
     *
     * @param string $name
     * @param array $args
     * @return string|null Its answer, or its error code.
     */
    private function call(string $name, array $args = []): ?string {
        $_POST['sesskey'] = sesskey();
        $result = external_api::call_external_function("block_waypost_$name", ['courseid' => $this->course->id] + $args, true);
        return $result['error'] ? $result['exception']->errorcode : $result['data'];
    }

    /**
     * Makes each of the calls by which a learner says something.
     *
     * @return array Their answers.
     */
    private function say_everything(): array {
        return [
            $this->call('give_feedback', ['cmid' => $this->page->id, 'kind' => 'known', 'value' => 1]),
            $this->call('correct_belief', ['kind' => 'habit', 'name' => 'doing', 'value' => 1]),
            $this->call('record_shown', ['items' => [['cmid' => $this->page->id, 'reason' => 'start_here']]]),
            $this->call('answer_notice', ['answer' => 'seen']),
        ];
    }

    public function test_only_the_courses_learners_are_served(): void {
        $outsider = $this->getDataGenerator()->create_user();
        foreach ([[$this->teacher, 'student_notserved'], [$outsider, 'requireloginerror']] as [$user, $error]) {
            $this->setUser($user);
            $answers = [$this->call('get_panel'), $this->call('get_learning'), ...$this->say_everything()];
            $this->assertSame(array_fill(0, 6, $error), $answers);
        }
        $this->assertSame(0, $this->backend->tries);
    }

    public function test_someone_logged_in_as_the_learner_may_only_look(): void {
        $this->setAdminUser();
        $this->log_in_as_student();
        foreach (['get_panel', 'get_learning'] as $name) {
            $this->assertStringContainsString('Cells', $html = $this->call($name));
            $this->assertStringNotContainsString('<button', $html);
        }
        $this->assertSame(['student_loggedinas', 'student_loggedinas', null, 'student_loggedinas'], $this->say_everything());
        $this->cron();
        $this->assertSame([], $this->backend->bodies('/v1/impressions'));
    }

    public function test_nothing_is_asked_or_kept_after_opting_out(): void {
        $this->call('answer_notice', ['answer' => 'off']);
        $this->assertSame('', $this->call('get_panel'));
        $this->assertStringContainsString('Waypost is off for you', $this->call('get_learning'));
        $this->assertSame(['student_off', 'student_off', null, null], $this->say_everything());
        $this->cron();
        $paths = array_column($this->backend->received, 'path');
        $this->assertSame([], array_intersect($paths, ['/v1/recommendations', '/v1/profile', '/v1/impressions']));
    }

    public function test_having_read_the_notice_is_not_consent(): void {
        $this->assertStringContainsString('Got it', $this->call('get_panel'));
        $this->call('answer_notice', ['answer' => 'seen']);
        $this->assertStringNotContainsString('Got it', $this->call('get_panel'));
        $this->assertSame(consent::UNDECIDED, consent::state($this->student->id));

        set_config('consent', 'opt_in', 'block_waypost');
        $this->assertStringContainsString('Turn Waypost on', $html = $this->call('get_panel'));
        $this->assertStringNotContainsString('Cells', $html);
    }

    public function test_feedback_is_checked_and_passed_on(): void {
        $give = fn($cm, $kind, $value) => $this->call('give_feedback', ['cmid' => $cm->id, 'kind' => $kind, 'value' => $value]);
        $this->assertSame('invalidparameter', $give($this->page, 'rating', 6));
        $this->assertSame('invalidparameter', $give($this->page, 'loved', 1));
        $this->assertSame('activityiscurrentlyhidden', $give($this->hidden, 'known', 1));
        $this->assertSame('You rated “Cells {{ 6 * 7 }}” 4 out of 5.', $give($this->page, 'rating', 4));
        $give($this->page, 'rating', 0);
        $sent = array_map(fn($body) => [$body['rating'], $body['undo']], $this->backend->bodies('/v1/feedback'));
        $this->assertSame([[4, false], [null, true]], $sent);

        $this->backend->go_down();
        $this->assertSame('student_notsaved', $give($this->page, 'known', 1));
    }

    public function test_a_correction_to_zero_is_not_an_undo(): void {
        $topic = ['kind' => 'mastery', 'name' => 't'];
        $this->assertSame('invalidparameter', $this->call('correct_belief', $topic + ['value' => 2]));
        $this->call('correct_belief', $topic + ['value' => 0]);
        $this->call('correct_belief', $topic);
        $this->assertSame([0, null], array_column($this->backend->bodies('/v1/corrections'), 'value'));
    }

    public function test_impressions_of_what_cannot_have_been_shown_are_dropped(): void {
        $this->call('record_shown', ['items' => [['cmid' => $this->page->id, 'reason' => 'made_up']]]);
        $items = array_map(fn($cm) => ['cmid' => $cm->id, 'reason' => 'start_here'], [$this->page, $this->hidden]);
        $this->call('record_shown', ['items' => $items]);
        $this->assertSame(0, $this->backend->tries);
        $this->cron();
        $shown = array_merge(...array_column($this->backend->bodies('/v1/impressions'), 'shown'));
        $this->assertSame([iri::module($this->page)], array_column($shown, 'resource'));
    }

    public function test_my_learning_puts_beliefs_in_words_and_names_nothing_hidden(): void {
        $html = $this->call('get_learning');
        foreach (['You work in bursts', 'Getting there', 'from 3 results', 'Set by you', 'Missed: 1', '&lt;b&gt;Cells'] as $text) {
            $this->assertStringContainsString($text, $html);
        }
        $this->assertStringNotContainsString('The answers', $html);
        $this->assertStringNotContainsString('brand_new', $html);
    }

    public function test_the_app_gets_titles_as_data_and_never_as_template(): void {
        $this->assertEquals(['restrict' => ['courses' => [$this->course->id]]], mobile::init());
        foreach ([mobile::course_tab(...), mobile::learning(...)] as $method) {
            $content = $method(['courseid' => $this->course->id]);
            $this->assertStringContainsString('{{ 6 * 7 }}', $content['otherdata']['view']);
            $this->assertStringNotContainsString('6 * 7', $content['templates'][0]['html']);
            $this->assertStringContainsString('{{ notice.collected }}', $content['templates'][0]['html']);
        }
        $this->setUser($this->teacher);
        $this->assertSame(['disabled' => true], mobile::init());
    }
}
