<?php
// Runs the code that Site.php() gives on standard input, and prints a NUL and then its result as JSON.

define('CLI_SCRIPT', true);
require($argv[1] . '/config.php');
require_once($CFG->libdir . '/testing/generator/lib.php');
require_once($CFG->libdir . '/gradelib.php');
require_once($CFG->dirroot . '/course/lib.php');
require_once($CFG->dirroot . '/mod/assign/locallib.php');
require_once($CFG->dirroot . '/mod/quiz/locallib.php');
require_once(__DIR__ . '/helpers.php');

\core\session\manager::set_user(get_admin());
$generator = new testing_data_generator();
$job = json_decode(stream_get_contents(STDIN), true);
$answer = (function () use ($job, $generator, $CFG, $DB) {
    extract($job['variables']);
    return eval($job['code']);
})();
echo "\0", json_encode($answer);
