<?php
// Runs the block's classes on the stand-ins, and prints each request that they make or queue.
// Arguments: the block's folder, and a folder of empty files in place of Moodle's libraries.

use block_waypost\local\{backend, catalogue, catalogue_sync, client, consent, erasure, recorder, run};

require(__DIR__ . '/standins.php');
set_error_handler(fn($level, $message, $file, $line) => throw new ErrorException($message, 0, $level, $file, $line));
spl_autoload_register(function ($class) use ($argv) {
    if (str_starts_with($class, 'block_waypost\\')) {
        require("$argv[1]/classes/" . strtr(substr($class, strlen('block_waypost\\')), '\\', '/') . '.php');
    }
});

$CFG = new thing(wwwroot: 'https://moodle.example.com', libdir: $argv[2], lang: 'en');
$USER = new thing(id: 0);
$DB = new database();
$stay = ['status' => 0, 'timestart' => 1690000000, 'timeend' => 0, 'methodstatus' => 0, 'suspended' => 0];
$DB->tables = [
    'course' => [['id' => 2, 'fullname' => 'Statistics', 'lang' => '', 'startdate' => 1690000000, 'enddate' => 1790000000]],
    'book_chapters' => [['id' => 3, 'title' => 'The range', 'content' => '<p>Largest minus smallest</p>']],
    'quiz' => [1 => ['intro' => '', 'timeopen' => 1690000000, 'timeclose' => 1710000000]],
    'quiz_overrides' => [['userid' => 5, 'due' => 1720000000], ['userid' => 6, 'due' => 0]],
    'user' => [['id' => 5], ['id' => 6], ['id' => 7]],
    'user_enrolments' => [['userid' => 5] + $stay, ['userid' => 6, 'timeend' => 1700000000] + $stay, ['userid' => 7] + $stay,
        ['userid' => 8] + $stay],
    'groups_members' => [['userid' => 5, 'groupid' => 1]],
    'grade_items' => [['id' => 9, 'itemmodule' => 'assign', 'iteminstance' => 1, 'gradetype' => 1, 'grademin' => '0.00000',
        'grademax' => '80.00000', 'gradepass' => '48.00000', 'itemhidden' => 1]],
    'grade_grades' => [['finalgrade' => '44.00000', 'overridden' => 0, 'timemodified' => 1700000000]],
    'quiz_attempts' => [['id' => 3, 'quiz' => 1, 'userid' => 5, 'uniqueid' => 1, 'state' => 'finished', 'timestart' => 1699999900,
        'timefinish' => 1700000000]],
    'block_waypost_course' => [['id' => 1, 'active' => 1, 'passmark' => '40.00', 'originalid' => 1, 'originalcmids' => '{"1": 91}']],
];

(new client())->request('PUT', catalogue_sync::PATH, catalogue::build(2));

$events = [
    '\core\event\course_viewed' => 0,
    '\mod_book\event\chapter_viewed' => 1,
    '\core\event\course_module_completion_updated' => 1,
    '\mod_quiz\event\attempt_started' => 2,
    '\mod_quiz\event\attempt_submitted' => 2,
    '\mod_assign\event\assessable_submitted' => 3,
    '\core\event\user_graded' => 0,
];
define('CONTEXT_MODULE', 70);
$record = fn($name, $cmid) => (new recorder(2))->record([new core\event\base(
    eventname: $name, contextlevel: $cmid ? CONTEXT_MODULE : CONTEXT_COURSE, contextinstanceid: $cmid, userid: 5,
    relateduserid: 5, objectid: 3, timecreated: 1700000000, other: ['completionstate' => 1, 'itemid' => 9],
)]);
array_map($record, array_keys($events), $events);

$DB->tables['block_waypost_result'] = [['id' => 1, 'userid' => 5, 'revision' => 1, 'timeresult' => 1700000000,
    'statementids' => '{"key": ["00000000-0000-4000-8000-000000000006"]}']];
$record('\mod_quiz\event\attempt_deleted', 2);

$DB->tables['quiz_attempts'] = [];
$DB->tables['block_waypost_course'][0] += ['timestarted' => 1];
run::close(2);
erasure::user(5, 2);
erasure::user(5);
erasure::course(2);
consent::set(5, false);

// Nothing is stale now, so asking sends no catalogue.
$DB = new class($DB) {
    function __construct(private database $all) {}
    function __call($method, $arguments) { return $method === 'get_record_sql' ? false : $this->all->$method(...$arguments); }
};
backend::ask(2, 5, '/v1/recommendations');
backend::ask(2, 5, '/v1/profile');
