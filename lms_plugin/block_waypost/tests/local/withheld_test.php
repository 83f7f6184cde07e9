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

use mod_quiz\question\display_options;

/**
 * What a learner may not see yet.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\withheld
 */
final class withheld_test extends \block_waypost\tests\testcase {
    /**
     * The modules withheld from the student.
     *
     * @return int[]
     */
    private function withheld(): array {
        return withheld::cmids($this->course->id, $this->student->id);
    }

    public function test_hidden_items_and_hidden_until(): void {
        $cm = $this->module('assign');
        $this->mark($cm, 30);
        foreach ([0 => [], 1 => [$cm->id], time() + HOURSECS => [$cm->id], time() - HOURSECS => []] as $hidden => $expected) {
            $this->item($cm)->set_hidden($hidden);
            $this->assertEquals($expected, $this->withheld());
        }
    }

    public function test_one_learners_hidden_grade(): void {
        [$cm, $other] = [$this->module('assign'), $this->enrol()];
        $this->mark($cm, 30);
        $this->item($cm)->get_grade($this->student->id)->set_hidden(1);

        $this->assertEquals([$cm->id], $this->withheld());
        $this->assertSame([], withheld::cmids($this->course->id, $other->id));
    }

    public function test_a_closed_gradebook_hides_what_the_activity_does_not_show(): void {
        global $DB;

        [, $forum] = [$this->module('assign'), $this->module('forum', ['grade_forum' => 10])];
        $DB->set_field('course', 'showgrades', 0, ['id' => $this->course->id]);
        $this->assertEquals([$forum->id], $this->withheld());
    }

    public function test_marking_workflow_until_release(): void {
        $cm = $this->module('assign', ['markingworkflow' => 1]);
        $this->assertEquals([$cm->id], $this->withheld());
        $assign = new \assign($cm->context, $cm, $this->course);
        $flags = $assign->get_user_flags($this->student->id, true);
        foreach (['readyforrelease' => [$cm->id], 'released' => []] as $flags->workflowstate => $expected) {
            $assign->update_user_flags($flags);
            $this->assertEquals($expected, $this->withheld());
        }
    }

    public function test_review_options_follow_the_clock_and_overrides(): void {
        global $DB;

        $quiz = $this->quiz();
        $attempt = $this->attempt($quiz, [1 => 0, 2 => 0]);
        $this->assertSame([], $this->withheld());

        $set = fn($field, $value) => $DB->set_field('quiz', $field, $value, ['id' => $quiz->instance]);
        $set('reviewmarks', display_options::IMMEDIATELY_AFTER | display_options::AFTER_CLOSE);
        $this->assertSame([], $this->withheld());
        $DB->set_field('quiz_attempts', 'timefinish', time() - HOURSECS, ['id' => $attempt]);
        $this->assertEquals([$quiz->id], $this->withheld());
        $set('timeclose', time() - MINSECS);
        $this->assertSame([], $this->withheld());

        $this->getDataGenerator()->get_plugin_generator('mod_quiz')
            ->create_override(['quiz' => $quiz->instance, 'userid' => $this->student->id, 'timeclose' => time() + DAYSECS]);
        $this->assertEquals([$quiz->id], $this->withheld());
    }

    public function test_a_total_without_a_review_hides_the_questions_alone(): void {
        $quiz = $this->quiz(['attemptimmediately' => 0, 'attemptopen' => 0, 'attemptclosed' => 0]);
        $this->attempt($quiz, [1 => 0, 2 => 0]);
        backend::ask($this->course->id, $this->student->id, '/v1/profile');

        [$request] = $this->backend->bodies('/v1/profile');
        $this->assertSame([[], [iri::module($quiz)]], [$request['withheld'], $request['withheld_parts']]);
    }
}
