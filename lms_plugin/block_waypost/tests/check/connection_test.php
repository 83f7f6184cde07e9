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

namespace block_waypost\check;

use block_waypost\local\backend_exception;
use block_waypost\local\outbox;
use core\check\result;

/**
 * The connection test names what is wrong.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\check\connection
 * @covers \block_waypost\admin\url_setting
 */
final class connection_test extends \block_waypost\tests\testcase {
    /**
     * Checks the verdict.
     *
     * @param string $status
     * @param string $words
     */
    private function assert_says(string $status, string $words): void {
        $result = (new connection())->get_result();
        $this->assertStringContainsString($words, $result->get_summary());
        $this->assertSame($status, $result->get_status());
    }

    public function test_each_fault_has_its_own_message(): void {
        $this->assert_says(result::OK, 'Connected to Waypost 1.2');
        $faults = [
            'cannot find the host' => new backend_exception(0, '', CURLE_COULDNT_RESOLVE_HOST),
            'Nothing answers' => new backend_exception(0, '', CURLE_COULDNT_CONNECT),
            'in time' => new backend_exception(0, '', CURLE_OPERATION_TIMEDOUT),
            'certificate' => new backend_exception(0, '', CURLE_SSL_CACERT),
            'key was not accepted' => [401, '{}'],
            'may only send statements' => [200, '{"version": "1", "scope": "ingest"}'],
            'redirects' => [301, ''],
            'not Waypost' => [200, '{"hello": "world"}'],
            '&lt;b&gt;full' => [503, '{"detail": "<b>full"}'],
        ];
        foreach ($faults as $words => $answer) {
            $this->backend->answers = ['*' => $answer];
            $this->assert_says(result::ERROR, $words);
        }
        set_config('key', '', 'block_waypost');
        $this->assert_says(result::NA, 'enter a key');
    }

    public function test_data_that_is_not_moving_points_at_cron(): void {
        global $DB;

        outbox::queue_call('POST', '/any', []);
        $this->assert_says(result::OK, 'Connected');
        $DB->set_field('block_waypost_outbox', 'timecreated', time() - DAYSECS);
        $this->assert_says(result::WARNING, 'cron');
    }

    public function test_the_url_must_be_a_plain_web_address(): void {
        global $CFG;
        require_once($CFG->libdir . '/adminlib.php');

        $setting = new \block_waypost\admin\url_setting();
        foreach (['', 'http://waypost:8000', 'https://example.com/waypost', 'http://[::1]:8000'] as $url) {
            $this->assertTrue($setting->validate($url), $url);
        }
        foreach (['example.com', 'ftp://example.com', 'https://me:pw@example.com', 'https://example.com/?a=b'] as $url) {
            $this->assertIsString($setting->validate($url), $url);
        }
    }
}
