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

use block_waypost\hook_callbacks;
use block_waypost\tests\testcase;
use core\hook\output\before_footer_html_generation;
use moodle_page;

/**
 * Tests of which pages carry recommendations, and for whom.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers     \block_waypost\student\placement
 * @covers     \block_waypost\hook_callbacks
 */
final class placement_test extends testcase {
    /**
     * A page of the course.
     *
     * @param string $url
     * @param string $layout
     * @return moodle_page
     */
    private function page(string $url, string $layout): moodle_page {
        $page = new moodle_page();
        if (preg_match('~^/mod/(\w+)/~', $url, $match)) {
            $page->set_cm($this->module($match[1]));
        } else {
            $page->set_course($this->course);
        }
        $page->set_url($url);
        $page->set_pagelayout($layout);
        return $page;
    }

    public function test_attempts_and_bare_layouts_carry_nothing(): void {
        $pages = [
            ['/course/view.php', 'course', placement::COURSE],
            ['/course/section.php', 'course', placement::ACTIVITY],
            ['/user/index.php', 'incourse', null],
            ['/mod/page/view.php', 'incourse', placement::ACTIVITY],
            ['/mod/page/view.php', 'popup', null],
            ['/mod/page/view.php', 'embedded', null],
            ['/mod/forum/discuss.php', 'incourse', placement::ACTIVITY],
            ['/mod/quiz/review.php', 'incourse', placement::ACTIVITY],
            ['/mod/quiz/review.php', 'secure', null],
            ['/mod/quiz/view.php', 'secure', null],
            ['/mod/quiz/attempt.php', 'incourse', null],
            ['/mod/quiz/summary.php', 'incourse', null],
            ['/mod/lesson/view.php?pageid=4', 'incourse', null],
            ['/mod/lesson/view.php?pageid=-9', 'incourse', placement::ACTIVITY],
            ['/mod/feedback/complete.php', 'incourse', null],
        ];
        foreach ($pages as [$url, $layout, $expected]) {
            $this->assertSame($expected, placement::on($this->page($url, $layout)), "$url in $layout");
        }
    }

    public function test_only_learners_get_a_slot_and_it_costs_no_call(): void {
        $hasslot = function (\stdClass $user): bool {
            $this->setUser($user);
            $hook = new before_footer_html_generation($this->page('/course/view.php', 'course')->get_renderer('core'));
            hook_callbacks::add_slot($hook);
            return str_contains($hook->get_output(), 'block-waypost-slot');
        };
        $users = [$this->student, $this->teacher, get_admin(), guest_user()];
        $this->assertSame([true, false, false, false], array_map($hasslot, $users));
        $this->assertSame(0, $this->backend->tries);

        $this->setAdminUser();
        $this->remove_block();
        $this->assertFalse($hasslot($this->student));
    }
}
