"""What the block costs Moodle, in the throwaway site that MOODLE_DIR names. It adds large courses and leaves them."""

import os
import tempfile

from tests.moodle.site import Backend, Site

SIZES = [(200, 50, 10_000), (2_000, 500, 100_000)]  # students, modules, log rows

BUILD = r"""
$course = $generator->create_course(['shortname' => random_string(), 'numsections' => 20], ['createsections' => true]);
$content = str_repeat('<p>Some <b>words</b> to learn.</p>', 100);
$first = make_module($course->id, 'page', 'Page', 1, compact('content'));
$page = $DB->get_record('page', ['id' => $first['instance']]);
$cm = $DB->get_record('course_modules', ['id' => $first['cmid']]);
$sections = array_values($DB->get_records('course_sections', ['course' => $course->id]));
$cms = [$first['cmid'] => $first['instance']];
foreach (range(2, $modules) as $index) {
    $section = $sections[$index % count($sections)];
    [$cm->instance, $cm->section] = [$DB->insert_record('page', $page), $section->id];
    $cms[$cmid = $DB->insert_record('course_modules', $cm)] = $cm->instance;
    $section->sequence = ltrim("$section->sequence,$cmid", ',');
    $DB->update_record('course_sections', $section);
}
rebuild_course_cache($course->id);
$context = context_course::instance($course->id);
$enrolid = $DB->get_field('enrol', 'id', ['courseid' => $course->id, 'enrol' => 'manual']);
$roleid = $DB->get_field('role', 'id', ['shortname' => 'student']);
foreach (range(1, $students) as $index) {
    $name = strtolower(random_string());
    $users[] = $userid = $DB->insert_record('user', ['username' => $name, 'confirmed' => 1, 'mnethostid' => 1]);
    $DB->insert_record('user_enrolments', compact('enrolid', 'userid') + ['timestart' => time() - YEARSECS]);
    $DB->insert_record('role_assignments', compact('roleid', 'userid') + ['contextid' => $context->id]);
}
mt_srand(1);
$DB->insert_records('logstore_standard_log', (function () use ($rows, $cms, $users, $course) {
    for ($index = 0; $index < $rows; $index++) {
        $cmid = array_rand($cms);
        yield [
            'eventname' => '\mod_page\event\course_module_viewed', 'component' => 'mod_page', 'action' => 'viewed',
            'target' => 'course_module', 'objecttable' => 'page', 'objectid' => $cms[$cmid], 'crud' => 'r',
            'edulevel' => 2, 'contextid' => context_module::instance($cmid)->id, 'contextlevel' => CONTEXT_MODULE,
            'contextinstanceid' => $cmid, 'userid' => $users[array_rand($users)], 'courseid' => $course->id,
            'other' => 'null', 'timecreated' => time() - 10 * ($rows - $index), 'origin' => 'web',
        ];
    }
})());
$DB->get_dbfamily() === 'postgres' && $DB->execute('ANALYZE');
add_block($course->id);
return [(int) $course->id, $users[0], $first['cmid']];
"""

MEASURE = r"""
$cpu = function () {
    $usage = getrusage();
    $seconds = fn($of) => $usage["ru_$of.tv_sec"] + $usage["ru_$of.tv_usec"] / 1e6;
    return $seconds('utime') + $seconds('stime');
};
$cost = function ($times, $action) use ($cpu, $DB) {
    [$before, $queries, $clock] = [$cpu(), $DB->perf_get_queries(), microtime(true)];
    array_map($action, range(1, $times));
    $spent = [$cpu() - $before, microtime(true) - $clock, $DB->perf_get_queries() - $queries];
    return array_map(fn($amount) => $amount / $times, $spent);
};
$backfill = $cost(1, fn() => run_block_tasks());
while ($DB->record_exists('block_waypost_outbox', [])) {
    $backfill = array_map(fn($a, $b) => $a + $b, $backfill, $cost(1, fn() => run_block_tasks()));
}
\core\session\manager::set_user(core_user::get_user($user));
$cm = get_fast_modinfo($course)->get_cm($cmid);
$event = \mod_page\event\course_module_viewed::create(['objectid' => $cm->instance, 'context' => $cm->context]);
$ask = fn() => \block_waypost\local\backend::ask($course, $user, '/v1/recommendations');
return [
    'backfill and delivery' => $backfill,
    'recording a view' => $cost(200, fn() => \block_waypost\observer::learning($event)),
    'first request' => $cost(1, $ask),
    'a request' => $cost(20, $ask),
    'building the catalogue' => $cost(2, fn() => \block_waypost\local\catalogue::build($course)),
];
"""


def main():
    with tempfile.TemporaryDirectory() as home:
        site, backend = Site(os.environ["MOODLE_DIR"], home), Backend(home)
        backend.start()
        try:
            for students, modules, rows in SIZES:
                site.php("connect_block($url, $key);", url=backend.url, key=backend.key)
                course, user, cmid = site.php(BUILD, students=students, modules=modules, rows=rows)
                print(f"Moodle {site.release}: {students} students, {modules} modules, {rows} log rows")
                for name, (cpu, wall, queries) in site.php(MEASURE, course=course, user=user, cmid=cmid).items():
                    print(f"  {name:24}{cpu * 1000:10.1f} ms of PHP{wall * 1000:10.1f} ms in all{queries:9.0f} queries")
        finally:
            backend.stop()


if __name__ == "__main__":
    main()
