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
use block_waypost\local\config;
use block_waypost\local\consent;
use block_waypost\local\iri;
use block_waypost\local\withheld;
use block_waypost\student\offer;
use cm_info;
use moodle_url;

/**
 * Asks the backend for one page or sheet of the report, and shows it.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class page {
    /** @var string[] The query of the report's own links, and the type of each part. */
    private const QUERY = [
        'page' => PARAM_ALPHA,
        'show' => PARAM_ALPHANUM,
        'start' => PARAM_INT,
        'search' => PARAM_RAW_TRIMMED,
        'resource' => PARAM_RAW_TRIMMED,
        'learner' => PARAM_INT,
        'said' => PARAM_ALPHAEXT,
    ];

    /** @var string[] The report's styles, which Python's pages use too. */
    private const STYLES = ['report', 'report_charts', 'report_tables'];

    /** @var int The length of each list in a preview, as on the course page. */
    private const PREVIEWED = 3;

    /**
     * Constructor. It refuses a page about a learner whom the user may not see.
     *
     * @param audience $audience
     * @param array $query
     */
    public function __construct(
        /** @var audience Whom the page is about. */
        private readonly audience $audience,
        /** @var array Which page it is. */
        private readonly array $query,
    ) {
        $audience->require_learners((array) ($query['learner'] ?? []));
        if (in_array($query['page'] ?? '', ['controls', 'links', 'prerequisites'])) {
            require_capability('block/waypost:manage', $audience->context);
        }
    }

    /**
     * The query of the page that was asked for.
     *
     * @return array
     */
    public static function query(): array {
        $query = [];
        foreach (self::QUERY as $name => $type) {
            $query[$name] = optional_param($name, '', $type);
        }
        return array_filter($query, fn($value) => $value !== '');
    }

    /**
     * The address of a page of a course's report.
     *
     * @param int $courseid
     * @param array $query
     * @return moodle_url
     */
    public static function url(int $courseid, array $query = []): moodle_url {
        return new moodle_url('/blocks/waypost/report.php', ['id' => $courseid] + $query);
    }

    /**
     * Prints the page. The header goes first, because asking the backend closes the session.
     */
    public function show(): void {
        global $OUTPUT, $PAGE;
        $course = $this->audience->course;
        foreach (self::STYLES as $name) {
            $PAGE->requires->css("/blocks/waypost/styles/$name.css");
        }
        echo $OUTPUT->header();
        $tab = isset($this->query['learner']) ? [] : array_intersect_key($this->query, ['page' => 1, 'resource' => 1]);
        groups_print_course_menu($course, self::url($course->id, $tab));
        if (optional_param('unsaved', false, PARAM_BOOL)) {
            echo $OUTPUT->notification(get_string('report_moodle_unsaved', 'block_waypost'), 'error', false);
        }
        if (!empty($this->query['learner']) && !consent::allows($this->query['learner'])) {
            echo $OUTPUT->notification(get_string('error_noconsent', 'block_waypost'), 'info', false) . $OUTPUT->footer();
            return;
        }
        try {
            $view = backend::ask_course($course->id, '/v1/report/view', $this->request());
            $host = ['url' => self::url($course->id)->out_omit_querystring(), 'sesskey' => sesskey()];
            $host['params'] = [['name' => 'id', 'value' => $course->id]];
            $context = (new slots($this->audience, $this->query['search'] ?? ''))->fill($view) + ['host' => $host];
            echo $OUTPUT->render_from_template('block_waypost/report/page', $context);
        } catch (backend_exception $e) {
            $trouble = in_array($e->status, [400, 404]) ? 'report_moodle_notfound' : 'report_moodle_unreachable';
            echo $OUTPUT->notification(get_string($trouble, 'block_waypost'), 'warning', false);
        }
        echo $OUTPUT->footer();
    }

    /**
     * Sends one of the report's tables as a CSV file, in which no cell can run as a formula.
     *
     * @param string $name
     */
    public function download(string $name): void {
        global $CFG;
        require_once($CFG->libdir . '/csvlib.class.php');
        $course = $this->audience->course;
        try {
            $sheet = backend::ask_course($course->id, '/v1/report/sheet', ['sheet' => $name] + $this->scope());
        } catch (backend_exception) {
            // That page says what is wrong.
            redirect(self::url($course->id, $this->query));
        }
        $writer = new \csv_export_writer('comma', '"', 'text/csv', true);
        $writer->set_filename("waypost-$course->shortname-$name");
        foreach ((new slots($this->audience))->fill($sheet['rows']) as $row) {
            $writer->add_data(preg_replace('/^(?=\s*[=+@-])/u', "'", array_map('strval', $row)));
        }
        $writer->download_file();
    }

    /**
     * What every figure is limited to.
     *
     * @return array
     */
    private function scope(): array {
        return [
            'learners' => audience::agents($this->audience->userids),
            'risk' => config::risk_enabled(),
            'hidden' => $this->modules(fn(cm_info $cm) => !$cm->visible || $cm->deletioninprogress),
        ];
    }

    /**
     * The backend's ViewRequest. A name that is searched for stays here: the backend is told who has it.
     *
     * @return array
     */
    private function request(): array {
        global $USER;
        $course = $this->audience->course;
        $request = array_diff_key($this->query, ['search' => 1]) + $this->scope() + ['viewer' => $this->audience->viewer()];
        $request['left_out'] = count($this->audience->userids) - count($request['learners']);
        if (isset($this->query['search'])) {
            $request['found'] = audience::agents($this->audience->named($this->query['search']));
        }
        $userid = $this->query['learner'] ?? null;
        if ($userid) {
            $request['learner'] = iri::agent($userid);
            $preview = (new offer($course, $userid))->request() + withheld::fields($course->id, $userid);
        } else {
            $unrestricted = fn(cm_info $cm) => !$cm->availability && !$cm->get_section_info()->availability;
            $preview = ['candidates' => $this->modules(fn($cm) => $cm->visible && !$cm->is_stealth() && $unrestricted($cm))];
        }
        $about = ['course' => iri::course($course->id), 'learner' => iri::agent($userid ?? $USER->id)];
        $request['preview'] = $about + $preview + ['limit' => self::PREVIEWED];
        return $request;
    }

    /**
     * The IRIs of those of the course's activities that pass a test.
     *
     * @param callable $test
     * @return string[]
     */
    private function modules(callable $test): array {
        return array_values(array_map(iri::module(...), array_filter(get_fast_modinfo($this->audience->course)->get_cms(), $test)));
    }
}
