<?php
// What tests do to the site, through Moodle's own APIs so that its events fire.

// Picks up changes to the block that came without a new version number.
function refresh_block() {
    global $CFG;
    require_once($CFG->libdir . '/upgradelib.php');
    update_capabilities('block_waypost');
    external_update_descriptions('block_waypost');
    \core\task\manager::reset_scheduled_tasks_for_component('block_waypost');
    core_plugin_manager::reset_caches();
    cache_helper::update_definitions();
    purge_caches(['muc' => true, 'lang' => true, 'js' => true, 'template' => true]);
    // The theme takes long to compile, so it is kept until the block's styles change.
    $styles = sha1_file($CFG->dirroot . '/blocks/waypost/styles.css');
    if (get_config('block_waypost', 'teststyles') !== $styles) {
        theme_reset_all_caches();
        set_config('teststyles', $styles, 'block_waypost');
    }
}

function connect_block($url, $key) {
    global $DB;
    foreach (['url' => $url, 'key' => $key, 'courses' => '', 'consent' => 'opt_out', 'risk' => 1] as $name => $value) {
        set_config($name, $value, 'block_waypost');
    }
    remove_blocks();
    $DB->delete_records('block_waypost_outbox');
    $DB->delete_records('task_adhoc', ['component' => 'block_waypost']);
    $DB->set_field('tool_usertours_tours', 'enabled', 0);
    \tool_usertours\cache::notify_tour_change();
    \block_waypost\local\backend::resume();
}

function run_block_tasks() {
    global $CFG, $DB;
    $CFG->mtrace_wrapper = 'print_if_unexpected';
    (new \block_waypost\task\send())->execute();
    (new \block_waypost\task\check_results())->execute();
    while ($record = current($DB->get_records('task_adhoc', ['component' => 'block_waypost'], 'id'))) {
        $DB->delete_records('task_adhoc', ['id' => $record->id]);
        \core\task\manager::adhoc_task_from_record($record)->execute();
    }
    (new \block_waypost\task\send())->execute();
}

function print_if_unexpected($line) {
    echo preg_match('/^(Statements sent to Waypost|Waypost did not take)/', $line) ? '' : "$line\n";
}

function print_nothing() {
}

function add_block($courseid) {
    $page = new moodle_page();
    $page->set_course(get_course($courseid));
    $page->set_pagetype('course-view-topics');
    $page->blocks->add_region(BLOCK_POS_RIGHT);
    $page->blocks->add_block('waypost', BLOCK_POS_RIGHT, 0, false, 'course-view-*');
}

function remove_blocks() {
    global $DB;
    array_map('blocks_delete_instance', $DB->get_records('block_instances', ['blockname' => 'waypost']));
}

function make_user($firstname, $lastname, $password, $courseid = null, $role = 'student') {
    global $DB, $generator;
    static $hashes = [];
    $username = strtolower($firstname . random_string(8));
    $user = $generator->create_user(compact('username', 'firstname', 'lastname') + ['email' => "$username@example.com"]);
    $DB->set_field('user', 'password', $hashes[$password] ??= hash_internal_user_password($password), ['id' => $user->id]);
    if ($courseid) {
        $generator->enrol_user($user->id, $courseid, $role, 'manual', time() - 2 * WEEKSECS);
    }
    return ['id' => (int) $user->id, 'username' => $username, 'name' => "$firstname $lastname"];
}

function make_module($courseid, $type, $name, $section, $fields = []) {
    global $CFG, $generator;
    $module = $generator->create_module($type, $fields + ['course' => $courseid, 'intro' => ' '] + compact('name', 'section'));
    $url = "$CFG->wwwroot/mod/$type/view.php?id=$module->cmid";
    return ['cmid' => (int) $module->cmid, 'instance' => (int) $module->id, 'name' => $name, 'url' => $url];
}

// Adds statements to a quiz, all of them true.
function add_questions($quiz, $statements) {
    global $DB, $generator;
    $context = context_module::instance($quiz['cmid']);
    $category = $generator->get_plugin_generator('core_question')->create_question_category(['contextid' => $context->id]);
    $text = fn($text) => ['text' => $text, 'format' => FORMAT_HTML];
    $record = $DB->get_record('quiz', ['id' => $quiz['instance']]);
    foreach ($statements as $name => $statement) {
        $question = question_bank::get_qtype('truefalse')->save_question((object) ['qtype' => 'truefalse'], (object) [
            'category' => "$category->id,$context->id", 'name' => $name, 'questiontext' => $text($statement),
            'generalfeedback' => $text(''), 'feedbacktrue' => $text(''), 'feedbackfalse' => $text(''),
            'defaultmark' => 1, 'penalty' => 1, 'correctanswer' => 1, 'showstandardinstruction' => 0,
        ]);
        quiz_add_quiz_question($question->id, $record, 1);
    }
    \mod_quiz\quiz_settings::create($record->id)->get_grade_calculator()->recompute_quiz_sumgrades();
}

// A small statistics course with a teacher, an administrator, three students, and one module of each awkward kind.
function make_course($password, $block = true) {
    global $CFG, $DB, $generator;
    $course = $generator->create_course([
        'fullname' => 'Introduction to Statistics', 'shortname' => 'STAT-' . random_string(6), 'summary' => '',
        'numsections' => 3, 'enablecompletion' => 1, 'startdate' => time() - 2 * WEEKSECS,
    ], ['createsections' => true]);
    $id = (int) $course->id;
    foreach (['Averages', 'Spread', 'Sampling'] as $index => $name) {
        course_update_section($course, get_fast_modinfo($id)->get_section_info($index + 1), ['name' => $name]);
    }
    $students = array_map(fn($name) => make_user('Student', $name, $password, $id), ['One', 'Two', 'Three']);
    $admin = make_user('Site', 'Administrator', $password);
    set_config('siteadmins', get_admin()->id . ",$admin[id]");
    $groups = [];
    foreach (['a' => [0, 2], 'b' => [1]] as $name => $members) {
        $groups[$name] = (int) $generator->create_group(['courseid' => $id, 'name' => 'Group ' . strtoupper($name)])->id;
        array_map(fn($index) => groups_add_member($groups[$name], $students[$index]['id']), $members);
    }
    $page = fn($name, $section, $content, $fields = []) => make_module($id, 'page', $name, $section, compact('content') + $fields);
    $only = fn($condition, $show) => ['availability' => json_encode(['op' => '&', 'c' => [$condition], 'showc' => [$show]])];
    $modules = [
        'mean' => $page('The mean', 1, 'The mean is the sum of the values divided by their count.'),
        'median' => $page('The median', 1, 'The median is the middle value once the values are sorted.'),
        'forum' => make_module($id, 'forum', 'Questions and answers', 1),
        'variance' => $page('Variance', 2, 'Variance is the average squared deviation. It is never negative.'),
        'book' => make_module($id, 'book', 'Measures of spread', 2),
        'quiz' => make_module($id, 'quiz', 'Spread quiz', 2, ['grade' => 10, 'questionsperpage' => 0]),
        'sampling' => $page('Random samples', 3, 'In a random sample every member of the population is equally likely.'),
        'assign' => make_module($id, 'assign', 'Sampling report', 3, [
            'assignsubmission_onlinetext_enabled' => 1, 'submissiondrafts' => 0, 'requiresubmissionstatement' => 0,
        ]),
        'feedback' => make_module($id, 'feedback', 'Anonymous survey', 3, ['anonymous' => 1]),
        'hidden' => $page('Hidden answers', 3, 'Not yet.', ['visible' => 0]),
        'locked' => $page('Locked until next year', 3, 'Later.', $only(['type' => 'date', 'd' => '>=', 't' => time() + YEARSECS], true)),
        'groupb' => $page('For group B only', 3, 'Group B.', $only(['type' => 'group', 'id' => $groups['b']], false)),
    ];
    $chapters = [];
    foreach ([
        'The range' => 'The range is the largest value minus the smallest.',
        'Standard deviation' => 'The standard deviation is the square root of the variance.',
    ] as $title => $content) {
        $chapter = ['bookid' => $modules['book']['instance'], 'pagenum' => count($chapters) + 1] + compact('title', 'content');
        $chapters[] = (int) $generator->get_plugin_generator('mod_book')->create_chapter($chapter)->id;
    }
    add_questions($modules['quiz'], [
        'Variance' => 'Variance is the average squared deviation.',
        'Standard deviation' => 'The standard deviation is the square root of the variance.',
    ]);
    if ($block) {
        add_block($id);
    }
    $teacher = make_user('Course', 'Teacher', $password, $id, 'editingteacher');
    $url = "$CFG->wwwroot/course/view.php?id=$id";
    return compact('id', 'url', 'teacher', 'admin', 'students', 'groups', 'modules', 'chapters');
}

function as_user($userid, $action) {
    if (\core\session\manager::is_loggedinas()) {
        return $action();
    }
    \core\session\manager::set_user(core_user::get_user($userid));
    try {
        return $action();
    } finally {
        \core\session\manager::set_user(get_admin());
    }
}

function view_module($cmid, $userid) {
    [$course, $cm] = get_course_and_cm_from_cmid($cmid);
    $class = "\\mod_$cm->modname\\event\\course_module_viewed";
    as_user($userid, fn() => $class::create(['objectid' => $cm->instance, 'context' => $cm->context])->trigger());
}

// Makes and hands in an attempt, with one answer for each question: true is right.
function attempt_quiz($cmid, $userid, $answers) {
    return as_user($userid, function () use ($cmid, $userid, $answers) {
        $quiz = \mod_quiz\quiz_settings::create_for_cmid($cmid, $userid);
        $number = count(quiz_get_user_attempts($quiz->get_quizid(), $userid)) + 1;
        $id = quiz_prepare_and_start_new_attempt($quiz, $number, null)->id;
        $responses = array_map(fn($answer) => ['answer' => (int) $answer], $answers);
        $attempt = \mod_quiz\quiz_attempt::create($id);
        $attempt->process_submitted_actions(time(), false, array_combine(range(1, count($answers)), $responses));
        if (method_exists($attempt, 'process_submit')) {
            $attempt->process_submit(time(), false);
            $attempt->process_grade_submission(time());
        } else {
            $attempt->process_finish(time(), false);
        }
        return (int) $id;
    });
}

function grade_assignment($cmid, $userid, $mark) {
    [$course, $cm] = get_course_and_cm_from_cmid($cmid);
    $assign = new assign($cm->context, $cm, $course);
    $grade = $assign->get_user_grade($userid, true);
    $grade->grade = $mark;
    $grade->grader = get_admin()->id;
    $assign->update_grade($grade);
}

function grade_item_of($cmid) {
    [$course, $cm] = get_course_and_cm_from_cmid($cmid);
    return grade_item::fetch(['courseid' => $course->id, 'itemmodule' => $cm->modname, 'iteminstance' => $cm->instance]);
}

// Changes which answer is right for all of an attempt's questions, and regrades it as the quiz's report does.
function regrade_with_answer($attemptid, $right) {
    global $CFG, $DB;
    require_once($CFG->dirroot . '/mod/quiz/report/overview/report.php');
    $attempt = \mod_quiz\quiz_attempt::create($attemptid);
    foreach ($attempt->get_slots() as $slot) {
        $id = $attempt->get_question_attempt($slot)->get_question_id();
        $options = $DB->get_record('question_truefalse', ['question' => $id]);
        $DB->set_field('question_answers', 'fraction', (int) $right, ['id' => $options->trueanswer]);
        $DB->set_field('question_answers', 'fraction', (int) !$right, ['id' => $options->falseanswer]);
        question_bank::notify_question_edited($id);
    }
    $report = new quiz_overview_report();
    $report->init('overview', 'quiz_overview_settings_form', $attempt->get_quiz(), $attempt->get_cm(), $attempt->get_course());
    $report->regrade_attempt($attempt->get_attempt());
}

function privacy_request($userid, $courseid) {
    $contextid = context_course::instance($courseid)->id;
    return new \core_privacy\local\request\approved_contextlist(core_user::get_user($userid), 'block_waypost', [$contextid]);
}

// The block's file in the zip that Moodle gives the user.
function privacy_export($userid, $courseid) {
    \block_waypost\privacy\provider::export_user_data(privacy_request($userid, $courseid));
    $zip = new ZipArchive();
    $zip->open(\core_privacy\local\request\writer::with_context(context_system::instance())->finalise_content());
    foreach (range(0, $zip->numFiles - 1) as $index) {
        if (str_ends_with($zip->getNameIndex($index), 'Waypost/data.json')) {
            return json_decode($zip->getFromIndex($index));
        }
    }
}

function privacy_delete($userid, $courseid) {
    \block_waypost\privacy\provider::delete_data_for_user(privacy_request($userid, $courseid));
}

function connect_logstore($url, $key) {
    global $DB;
    $DB->delete_records('logstore_xapi_log');
    $DB->delete_records('logstore_xapi_failed_log');
    set_config('enabled_stores', 'logstore_standard,logstore_xapi', 'tool_log');
    foreach (['endpoint' => $url, 'username' => 'moodle', 'password' => $key, 'maxbatchsize' => 500] as $name => $value) {
        set_config($name, $value, 'logstore_xapi');
    }
}

// Runs logstore_xapi's own task, and returns the names of the user's events that it delivered.
function flush_logstore($userid) {
    global $CFG, $DB;
    $waiting = fn($table) => $DB->get_fieldset_select($table, 'eventname', 'userid = ? OR relateduserid = ?', [$userid, $userid]);
    $before = $waiting('logstore_xapi_log');
    $CFG->mtrace_wrapper = 'print_nothing';
    ob_start();
    (new \logstore_xapi\task\emit_task())->execute();
    ob_end_clean();
    return array_values(array_diff($before, $waiting('logstore_xapi_log'), $waiting('logstore_xapi_failed_log')));
}
