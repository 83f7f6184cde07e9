<?php
// Just enough of Moodle to run the block's own classes without one: a course with a book, a quiz and an assignment.

namespace {
    const CONTEXT_COURSE = 50, HOURSECS = 3600, DAYSECS = 86400, MUST_EXIST = 2;
    const ENROL_USER_ACTIVE = 0, ENROL_INSTANCE_ENABLED = 0, GRADE_TYPE_VALUE = 1, GRADE_TYPE_SCALE = 2;

    class moodle_exception extends Exception {}

    // Has the given fields, answers a call with the field of that name, and otherwise with null.
    #[AllowDynamicProperties]
    class thing {
        function __construct(...$fields) { foreach ($fields as $name => $value) $this->$name = $value; }
        function __get($name) { return null; }
        function __call($name, $arguments) { return $this->$name; }
    }
    class cm_info extends thing {}
    class context extends thing {}
    class course_modinfo extends thing {
        function get_cm($id) { return $this->cms[$id]; }
    }
    class context_course { static function instance($id) { return new context(id: 20); } }
    class cache { static function make() { return new thing(); } }
    class core_text { static function substr(...$arguments) { return mb_substr(...$arguments); } }
    class core_tag_tag { static function get_items_tags() { return [1 => [7 => new thing(get_display_name: 'spread')]]; } }
    class question_state { static $needsgrading = 'needsgrading'; }
    class question_engine {
        static function load_questions_usage_by_activity() {
            $question = fn($id, $fraction) => new thing(
                get_question_id: $id, get_max_mark: 2, get_fraction: $fraction, get_question: new thing(name: "Question $id"),
                get_state: new thing(is_graded: true, is_correct: $fraction == 1),
            );
            return new thing(get_attempt_iterator: [$question(11, 1.0), $question(12, -0.25)], get_total_mark: 1.5);
        }
    }

    // Answers from $tables by the first table that a query names, whatever its conditions.
    class database {
        public array $tables = [];
        function __call($method, $arguments) {
            $first = is_string($arguments[0] ?? null) ? $arguments[0] : '';
            $table = preg_match('/{(\w+)}/', $first, $match) ? $match[1] : $first;
            $rows = array_map(fn($row) => (object) $row, $this->tables[$table] ?? []);
            $column = fn() => array_column($rows, str_ends_with($method, '_sql') ? 'id' : $arguments[1]);
            return match (true) {
                $method === 'get_in_or_equal' => ['', []],
                $method === 'start_delegated_transaction' => new thing(),
                $method === 'get_recordset_sql' => new class($rows) extends ArrayIterator { function close() {} },
                str_starts_with($method, 'insert_record') => $this->insert($method, ...$arguments),
                str_starts_with($method, 'record_exists') => (bool) $rows,
                str_starts_with($method, 'get_fieldset') => $column(),
                str_starts_with($method, 'get_field') => $column()[0] ?? false,
                str_starts_with($method, 'get_records') => $rows,
                str_starts_with($method, 'get_record') => current($rows),
                default => true,
            };
        }
        // What is queued is printed as the request that it will become.
        private function insert($method, $table, $rows) {
            foreach ($table !== 'block_waypost_outbox' ? [] : ($method === 'insert_records' ? $rows : [$rows]) as $row) {
                (new core\di())->send($row['method'] ?? 'POST', $row['path'] ?? '/xapi/statements', $row['body']);
            }
            return 1;
        }
    }

    function get_fast_modinfo() {
        $section = new thing(id: 4, section: 1);
        foreach ([1 => 'book', 2 => 'quiz', 3 => 'assign'] as $id => $type) {
            $instances[$type][1] = $cms[$id] = new cm_info(
                id: $id, modname: $type, instance: 1, name: "A $type", url: true, visible: 1, completionexpected: 0,
                context: new context(), get_section_info: $section,
            );
        }
        return new course_modinfo(
            cms: $cms, get_cms: $cms, instances: $instances, get_instances: $instances, sections: [1 => [1, 2, 3]],
            get_listed_section_info_all: [$section],
        );
    }
    function get_config($plugin, $name) { return ['url' => 'https://waypost.example.com', 'key' => 'key'][$name] ?? false; }
    function get_course() { return new thing(showgrades: 1); }
    function get_section_name() { return 'Spread'; }
    function get_enrolled_with_capabilities_join() { return new thing(params: []); }
    function format_string($text) { return $text; }
    function html_to_text($html) { return strip_tags($html); }
    function fix_utf8($text) { return $text; }
    function is_number($value) { return is_numeric($value); }
    function has_capability() { return true; }
    function is_enrolled() { return true; }
    function set_user_preference() {}
    function force_current_language() {}
}

namespace core {
    class di {
        static function get() { return new self(); }
        function send($method, $path, $json) {
            echo json_encode(compact('method', 'path', 'json')), "\n";
            return [204, ''];
        }
    }
    class uuid {
        static function generate() {
            static $count = 0;
            return sprintf('00000000-0000-4000-8000-%012d', ++$count);
        }
    }
}

namespace core\event { class base extends \thing {} }

namespace core\session { class manager { static function write_close() {} static function is_loggedinas() { return false; } } }

namespace mod_quiz\question\bank {
    class qbank_helper {
        static function get_question_structure() {
            return [new \thing(questionid: 11, length: 1, name: 'Range', questiontext: '<p>What is the range?</p>')];
        }
    }
}
