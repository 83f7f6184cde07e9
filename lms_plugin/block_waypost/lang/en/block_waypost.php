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

/**
 * English strings for block_waypost.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

$string['belief_corrected'] = 'Set by you';
$string['belief_habit'] = 'Habits';
$string['belief_habit_about'] = 'How you tend to work. No way is better than another.';
$string['belief_mastery'] = 'Topics';
$string['belief_mastery_about'] = 'How well you seem to know each topic, from the results that you can see.';
$string['belief_preference'] = 'Kinds of material';
$string['belief_preference_about'] = 'What you use most, and what you would like to be suggested.';
$string['block_notconfigured'] = 'Waypost is not connected yet. A site administrator needs to enter its URL and key.';
$string['block_student'] = 'See and correct what your suggestions are based on.';
$string['block_teacher'] = 'Students see their next steps at the top of the course page and under each activity.';
$string['cachedef_backend'] = 'Whether the Waypost backend has just timed out';
$string['cachedef_paused'] = 'Courses whose recommendations are paused';
$string['connection'] = 'Connection test';
$string['connection_catalogue'] = 'Waypost is connected, but it could not be told about course {$a}';
$string['connection_certificate'] = 'The backend\'s TLS certificate is not trusted: it has expired, is for another host, or comes from an authority that this server does not know. ({$a})';
$string['connection_check'] = 'Waypost connection';
$string['connection_host'] = 'This server cannot find the host in the URL. Check its spelling. ({$a})';
$string['connection_key'] = 'The key was not accepted: it is mistyped, revoked, or for another installation. Make one with <code>waypost key create moodle --scope lms</code> and enter it below.';
$string['connection_late'] = 'Waypost is connected, but data has been waiting for over an hour ({$a} in the queue). Check that cron is running and that the task "Send data to Waypost" is enabled.';
$string['connection_nokey'] = 'Waypost is not connected: enter a key and save.';
$string['connection_notwaypost'] = 'Something answers at this URL, but it is not Waypost. Enter the address at which <code>waypost serve</code> runs, without /v1 or /xapi.';
$string['connection_nourl'] = 'Waypost is not connected: enter its URL and a key, and save.';
$string['connection_ok'] = 'Connected to Waypost {$a}.';
$string['connection_redirect'] = 'The URL redirects elsewhere, and redirects are not followed. Enter the final address, which often begins with https.';
$string['connection_refused'] = 'Waypost is connected, but it has rejected queued requests ({$a}), which are tried again every hour. Check that the block and the backend are the same release.';
$string['connection_scope'] = 'This key may only send statements. Make one with <code>waypost key create moodle --scope lms</code> and enter it below.';
$string['connection_timeout'] = 'The backend did not answer in time. Check that it is not overloaded and that no firewall or proxy is in the way.';
$string['connection_tls'] = 'No secure connection could be made. If the backend does not use TLS, the URL must begin with http. ({$a})';
$string['connection_unavailable'] = 'The backend, or a proxy before it, reports a fault. Run <code>waypost doctor</code> there. ({$a})';
$string['connection_unreachable'] = 'Nothing answers at this URL. Check the port, that <code>waypost serve</code> is running, and that it listens on an address that this server can reach. ({$a})';
$string['error_backend'] = 'The Waypost backend is not available.';
$string['error_noconsent'] = 'This learner is not taking part in Waypost.';
$string['error_notused'] = 'This course does not use Waypost.';
$string['error_passmark'] = 'The pass mark must be from 0 to 100.';
$string['feedback_dismissed'] = 'Not for me';
$string['feedback_known'] = 'I know this';
$string['feedback_on'] = 'Feedback on';
$string['feedback_rate'] = 'How useful is this?';
$string['feedback_rated'] = 'Rated {$a} out of 5';
$string['feedback_stars'] = '{$a} out of 5';
$string['feedback_title'] = 'Your feedback';
$string['feedback_undo'] = 'Undo';
$string['habit_cramming'] = 'Your pace';
$string['habit_cramming_0'] = 'Steady';
$string['habit_cramming_1'] = 'In bursts';
$string['habit_cramming_high'] = 'You work in bursts';
$string['habit_cramming_low'] = 'You spread your work out';
$string['habit_cramming_middle'] = 'You mix steady work with busy spells';
$string['habit_doing'] = 'Reading or doing';
$string['habit_doing_0'] = 'Reading';
$string['habit_doing_1'] = 'Doing';
$string['habit_doing_high'] = 'You mostly learn by doing';
$string['habit_doing_low'] = 'You mostly read and watch';
$string['habit_doing_middle'] = 'You mix reading with exercises';
$string['habit_jumping'] = 'Your route';
$string['habit_jumping_0'] = 'In order';
$string['habit_jumping_1'] = 'My own way';
$string['habit_jumping_high'] = 'You find your own way through the course';
$string['habit_jumping_low'] = 'You follow the order of the course';
$string['habit_jumping_middle'] = 'You partly follow the order of the course';
$string['habit_media'] = 'Text or video';
$string['habit_media_0'] = 'Text';
$string['habit_media_1'] = 'Video';
$string['habit_media_high'] = 'You mostly use video and audio';
$string['habit_media_low'] = 'You mostly use text';
$string['habit_media_middle'] = 'You use both text and video or audio';
$string['habit_social'] = 'Alone or together';
$string['habit_social_0'] = 'On my own';
$string['habit_social_1'] = 'With others';
$string['habit_social_high'] = 'You often join in with others';
$string['habit_social_low'] = 'You mostly work on your own';
$string['habit_social_middle'] = 'You sometimes join in with others';
$string['habit_unknown'] = 'Too early to tell';
$string['learning'] = 'My learning';
$string['learning_about'] = 'This is what your suggestions in this course are based on. These are estimates, and they do not count towards your grades. If one is wrong, correct it: your suggestions follow at once.';
$string['learning_down'] = 'Waypost cannot be reached right now. Please try again in a little while.';
$string['list_empty'] = 'There is nothing to suggest right now.';
$string['list_fallback'] = 'Personal suggestions are not available right now, so these follow the order of the course.';
$string['list_next'] = 'Up next';
$string['list_paused'] = 'Your teacher has paused suggestions in this course.';
$string['list_review'] = 'Worth another look';
$string['mastery_0'] = 'I need practice';
$string['mastery_1'] = 'I know this';
$string['mastery_high'] = 'Looks secure';
$string['mastery_low'] = 'Needs more practice';
$string['mastery_middle'] = 'Getting there';
$string['mastery_result'] = 'from 1 result';
$string['mastery_results'] = 'from {$a} results';
$string['mastery_unknown'] = 'No results yet';
$string['nav_report'] = 'Waypost report';
$string['notice_collected'] = 'Waypost suggests what to study next. To do so it records what you open and complete, your results, when you hand in work or post in a forum, and your feedback on its suggestions. It does not keep your name or anything that you write.';
$string['notice_data'] = 'Your data';
$string['notice_decline'] = 'No thanks';
$string['notice_everywhere'] = 'This applies to all your courses on this site.';
$string['notice_ifon'] = 'Nothing is being recorded by Waypost. This is what happens if you turn it on.';
$string['notice_isoff'] = 'Waypost is off for you';
$string['notice_later'] = 'You can change your mind under “My learning”.';
$string['notice_seen'] = 'Got it';
$string['notice_teachers'] = 'Your teachers can see this activity, your progress by topic, your suggestions, and which learners have study habits like yours. Other students see none of it.';
$string['notice_teachers_risk'] = 'Your teachers can see this activity, your progress by topic, your suggestions, which learners have study habits like yours, and an estimate of who may need help. Other students see none of it.';
$string['notice_title'] = 'About your suggestions';
$string['notice_title_optin'] = 'Would you like suggestions on what to study next?';
$string['notice_turnoff'] = 'Turn Waypost off';
$string['notice_turnon'] = 'Turn Waypost on';
$string['pluginname'] = 'Waypost';
$string['preference_0'] = 'Suggest fewer';
$string['preference_1'] = 'Suggest more';
$string['preference_high'] = 'You use these a lot';
$string['preference_low'] = 'You use these a little';
$string['preference_middle'] = 'You use these sometimes';
$string['privacy:metadata:activity'] = 'What the user opened, completed, submitted or posted, and when. Nothing that they wrote is sent.';
$string['privacy:metadata:block_waypost_consent'] = 'Whether the user has agreed to Waypost or opted out.';
$string['privacy:metadata:block_waypost_learner'] = 'The courses in which the backend has been told about the user.';
$string['privacy:metadata:block_waypost_notice'] = 'When the user saw the notice about what Waypost collects.';
$string['privacy:metadata:block_waypost_outbox'] = 'Data that is waiting to be sent to the backend.';
$string['privacy:metadata:block_waypost_result'] = 'Which of the user\'s attempts and grades have been sent, so that they can be corrected.';
$string['privacy:metadata:block_waypost_since'] = 'When the user last returned to Waypost after opting out.';
$string['privacy:metadata:body'] = 'The event, result or request.';
$string['privacy:metadata:courseid'] = 'The ID of the course.';
$string['privacy:metadata:enrolment'] = 'Whether the user is a student or staff, their enrolment dates, group IDs and own deadlines.';
$string['privacy:metadata:feedback'] = 'The recommendations that the user saw, their ratings and corrections, and whether a teacher has contacted them.';
$string['privacy:metadata:profile'] = 'What the backend infers: habits, preferences, mastery, a group of similar learners and, unless it is turned off, the risk of failing.';
$string['privacy:metadata:results'] = 'The user\'s marks for questions, attempts and activities, and their final result.';
$string['privacy:metadata:source'] = 'The attempt or grade.';
$string['privacy:metadata:timecreated'] = 'When it was queued.';
$string['privacy:metadata:timeresult'] = 'When the result was earned.';
$string['privacy:metadata:userid'] = 'The ID of the user. Names and email addresses are never sent.';
$string['privacy:metadata:waypost'] = 'The site\'s Waypost backend uses this data to recommend material to students and to report to their teachers.';
$string['reason_chosen_type'] = 'The kind of material you said you prefer';
$string['reason_course_order'] = 'Next in the course';
$string['reason_due_soon'] = 'Due within {$a->days} days';
$string['reason_due_today'] = 'Due within 24 hours';
$string['reason_earlier_run'] = 'An earlier class used this at about this point';
$string['reason_group_path'] = 'After “{$a->title}”, learners with habits like yours often go here';
$string['reason_next_in_order'] = 'Comes next after “{$a->title}”';
$string['reason_not_opened'] = 'You have not opened this yet';
$string['reason_often_follows'] = 'Often opened after “{$a->title}”';
$string['reason_overdue'] = 'Past its due date, and not handed in';
$string['reason_pinned'] = 'Your teacher recommends this';
$string['reason_popular'] = 'Many in your course have opened this';
$string['reason_preferred_type'] = 'The kind of material you use most';
$string['reason_rated_well'] = 'Worked well for learners with tastes like yours';
$string['reason_retry'] = 'Try again once you have gone over “{$a->title}”';
$string['reason_retry_ready'] = 'You have gone over the material, so try again';
$string['reason_review_attempt'] = 'Look over your last attempt';
$string['reason_same_section'] = 'In the same section as “{$a->title}”';
$string['reason_similar_learners'] = 'Learners who work as you do opened this';
$string['reason_similar_topic'] = 'On a similar topic to “{$a->title}”';
$string['reason_start_here'] = 'A good place to start';
$string['reason_success_path'] = 'After “{$a->title}”, learners who do well often go here';
$string['reason_teaches_missed'] = 'Covers what you missed in “{$a->title}”';
$string['reason_trending'] = 'Others in your course opened this recently';
$string['reason_unfinished'] = 'You started this and have not finished';
$string['reason_unlocks'] = 'Comes before “{$a->title}”';
$string['reason_weak_topic'] = 'Helps with “{$a->topic}”, which needs more practice';
$string['saved_correction'] = 'Saved. Your suggestions now take this into account.';
$string['saved_dismissed'] = '“{$a->name}” will not be suggested again.';
$string['saved_known'] = 'Noted that you know “{$a->name}”.';
$string['saved_off'] = 'Waypost is off for you. You can turn it on under “My learning”.';
$string['saved_on'] = 'Waypost is on for you.';
$string['saved_rating'] = 'You rated “{$a->name}” {$a->rating} out of 5.';
$string['saved_undo'] = 'Your feedback on “{$a->name}” has been taken back.';
$string['session_answers'] = 'You got {$a->right} of {$a->answers} right.';
$string['session_completed'] = 'Completed';
$string['session_current'] = 'This session';
$string['session_last'] = 'Your last session';
$string['session_when'] = '{$a->start}, for {$a->length}.';
$string['setting_consent'] = 'Students take part';
$string['setting_consent_desc'] = 'Every student is told what is collected, and can change their choice at any time. Nothing is collected about a student who is not taking part.';
$string['setting_consent_opt_in'] = 'Only after they agree (opt-in)';
$string['setting_consent_opt_out'] = 'Unless they opt out';
$string['setting_courses'] = 'Use Waypost in';
$string['setting_courses_all'] = 'All courses';
$string['setting_courses_desc'] = 'Choose all courses, or categories with their subcategories. A teacher can also turn Waypost on for one course by adding the block. No data leaves any other course.';
$string['setting_courses_none'] = 'Only courses that have the block';
$string['setting_key'] = 'Key';
$string['setting_key_desc'] = 'Make one on the backend with <code>waypost key create moodle --scope lms</code>. It is stored encrypted and never shown again.';
$string['setting_risk'] = 'Estimate who needs help';
$string['setting_risk_desc'] = 'Teachers see which students are at risk of failing, and why. Students never see this. When it is off, nobody\'s risk is estimated.';
$string['setting_url'] = 'URL';
$string['setting_url_desc'] = 'Where this server reaches the Waypost backend, such as https://waypost.example.edu. Browsers never connect to it.';
$string['setting_url_invalid'] = 'Enter an address that begins with http:// or https://, with no user name, password or query.';
$string['student_loggedinas'] = 'Only the student can do this, not someone who is logged in as them.';
$string['student_notsaved'] = 'That was not saved, because Waypost cannot be reached right now. Please try again in a little while.';
$string['student_notserved'] = 'This is for students in courses that use Waypost.';
$string['student_off'] = 'Waypost is off for you. You can turn it on under “My learning”.';
$string['task_backfill'] = 'Queue a course\'s past for Waypost';
$string['task_check_results'] = 'Check grades and final results for Waypost';
$string['task_course_results'] = 'Check one course\'s results for Waypost';
$string['task_send'] = 'Send data to Waypost';
$string['uninstall_undelivered'] = 'Requests to the Waypost backend could not be delivered ({$a}), and may have included opt-outs and deletions. Carry those out there with <code>waypost erase</code>.';
$string['waypost:addinstance'] = 'Add a Waypost block, which turns Waypost on for a course';
$string['waypost:learn'] = 'Be profiled by Waypost and receive its recommendations';
$string['waypost:manage'] = 'Control what Waypost recommends';
$string['waypost:viewreport'] = 'View the Waypost report';
