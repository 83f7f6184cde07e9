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

use cm_info;
use stdClass;

/**
 * Describes a course to the backend. Hidden modules are listed too: what a learner may open goes with each request.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class catalogue {
    /** @var int Characters kept of a text. */
    private const TEXT_LENGTH = 20000;

    /** @var int Characters kept of a name. */
    private const NAME_LENGTH = 1000;

    /** @var array By module type, the fields that say when it opens and when it is due. */
    private const DATES = [
        'assign' => ['allowsubmissionsfromdate', 'duedate'],
        'choice' => ['timeopen', 'timeclose'],
        'data' => ['timeavailablefrom', 'timeavailableto'],
        'feedback' => ['timeopen', 'timeclose'],
        'forum' => ['', 'duedate'],
        'lesson' => ['available', 'deadline'],
        'quiz' => ['timeopen', 'timeclose'],
        'scorm' => ['timeopen', 'timeclose'],
        'workshop' => ['submissionstart', 'submissionend'],
    ];

    /**
     * The body of PUT /v1/catalogue. It is the same whoever asks, and in the course's own language.
     *
     * @param int $courseid
     * @return array
     */
    public static function build(int $courseid): array {
        global $CFG, $DB, $SESSION;

        $course = $DB->get_record('course', ['id' => $courseid], '*', MUST_EXIST);
        $language = force_current_language($course->lang ?: $CFG->lang);
        try {
            $state = course::state($courseid);
            $modules = self::modules(get_fast_modinfo($course, -1));
            $resources = self::resources($course, $modules, json_decode($state->originalcmids ?? '[]', true));
            $dated = array_intersect_key($modules, array_filter($resources, fn($resource) => isset($resource['due'])));
            return self::without_nulls([
                'course' => iri::course($courseid),
                'title' => self::name($course->fullname, \context_course::instance($courseid)),
                'start' => self::date($course->startdate),
                'end' => self::date($course->enddate),
                'resources' => array_values($resources),
                'members' => members::build($courseid, $dated),
                'pass_mark' => course::pass_mark($courseid) / 100,
                'consent' => config::requires_opt_in() ? 'opt_in' : 'opt_out',
                'risk' => config::risk_enabled(),
                'copied_from' => $state->originalid ? iri::course($state->originalid) : null,
            ]);
        } finally {
            force_current_language($language);
            if (!$language) {
                // The session is closed by now, and must be left exactly as it was.
                unset($SESSION->forcelang);
            }
        }
    }

    /**
     * A name as plain text.
     *
     * @param string $name
     * @param \context $context
     * @return string
     */
    public static function name(string $name, \context $context): string {
        $text = html_entity_decode(strip_tags(format_string($name, true, ['context' => $context])), ENT_QUOTES | ENT_HTML5);
        return \core_text::substr(fix_utf8($text), 0, self::NAME_LENGTH);
    }

    /**
     * The modules that have a page, in the order of the course page, with subsections in their place.
     *
     * @param \course_modinfo $modinfo
     * @param \section_info[]|null $sections By default, the whole course.
     * @return cm_info[] By id.
     */
    public static function modules(\course_modinfo $modinfo, ?array $sections = null): array {
        $modules = [];
        foreach ($sections ?? $modinfo->get_listed_section_info_all() as $section) {
            foreach ($modinfo->sections[$section->section] ?? [] as $cmid) {
                $cm = $modinfo->get_cm($cmid);
                if ($subsection = $cm->get_delegated_section_info()) {
                    $modules += self::modules($modinfo, [$subsection]);
                } else if ($cm->url && !$cm->deletioninprogress && $cm->modname !== 'qbank') {
                    $modules[$cmid] = $cm;
                }
            }
        }
        return $modules;
    }

    /**
     * Describes the modules.
     *
     * @param stdClass $course
     * @param cm_info[] $modules
     * @param int[] $originals The module that each was copied from.
     * @return array[] By module id.
     */
    private static function resources(stdClass $course, array $modules, array $originals): array {
        global $DB;

        $items = [];
        foreach (grades::items($course->id) as $item) {
            $items[$item->itemmodule][$item->iteminstance] ??= $item;
        }
        $tags = \core_tag_tag::get_items_tags('core', 'course_modules', array_keys($modules));
        $anonymous = array_flip(anonymity::cmids($course->id));
        $context = \context_course::instance($course->id);
        $instances = $resources = [];
        foreach ($modules as $cmid => $cm) {
            $instances[$cm->modname] ??= $DB->get_records($cm->modname, ['course' => $course->id]);
            $instance = $instances[$cm->modname][$cm->instance] ?? new stdClass();
            $item = $items[$cm->modname][$cm->instance] ?? null;
            $section = $cm->get_section_info();
            [$opens, $due] = array_map(fn($field) => (int) ($instance->$field ?? 0), self::DATES[$cm->modname] ?? ['', '']);
            $resources[$cmid] = self::without_nulls([
                'id' => iri::module($cm),
                'type' => $cm->modname,
                'title' => self::name($cm->name, $cm->context),
                'section' => (string) $section->id,
                'section_title' => self::name(get_section_name($course, $section), $context),
                'text' => self::text(($instance->intro ?? '') . ($cm->modname === 'page' ? "<p>$instance->content" : '')),
                'tags' => array_values(array_map(fn($tag) => $tag->get_display_name(false), $tags[$cmid] ?? [])),
                'parts' => self::parts($cm),
                'opens' => self::date(max($opens, self::unlocks($cm->availability), self::unlocks($section->availability))),
                // Nobody is late with work that they cannot see.
                'due' => $cm->visible ? self::date($due ?: $cm->completionexpected) : null,
                'graded' => $item ? true : null,
                'pass_mark' => $item ? grades::pass_share($item) : null,
                'anonymous' => isset($anonymous[$cmid]),
                'copied_from' => isset($originals[$cmid])
                    ? iri::module((object) ['id' => $originals[$cmid], 'modname' => $cm->modname])
                    : null,
            ]);
        }
        return $resources;
    }

    /**
     * A book's visible chapters or a quiz's questions, from which the backend works out what teaches what.
     *
     * @param cm_info $cm
     * @return array[]
     */
    private static function parts(cm_info $cm): array {
        global $DB;

        $part = fn($id, $title, $text) => ['id' => $id, 'title' => self::name($title, $cm->context), 'text' => self::text($text)];
        $parts = [];
        if ($cm->modname === 'book') {
            foreach ($DB->get_records('book_chapters', ['bookid' => $cm->instance, 'hidden' => 0], 'pagenum') as $chapter) {
                $parts[] = $part("chapter:$chapter->id", $chapter->title, $chapter->content);
            }
        } else if ($cm->modname === 'quiz') {
            foreach (\mod_quiz\question\bank\qbank_helper::get_question_structure($cm->instance, $cm->context) as $slot) {
                if (is_number($slot->questionid) && $slot->length) {
                    $parts[] = $part("question:$slot->questionid", $slot->name, $slot->questiontext);
                }
            }
        }
        return $parts;
    }

    /**
     * The date before which access restrictions keep everyone out.
     *
     * @param string|null $availability The restrictions, as JSON.
     * @return int 0 if there is none.
     */
    private static function unlocks(?string $availability): int {
        $tree = json_decode($availability ?? '');
        $conditions = ($tree->op ?? '') === '&' ? $tree->c : [];
        $dates = array_filter($conditions, fn($condition) => ($condition->type ?? '') === 'date' && $condition->d === '>=');
        return max([0, ...array_column($dates, 't')]);
    }

    /**
     * The words of some HTML.
     *
     * @param string $html
     * @return string
     */
    private static function text(string $html): string {
        return \core_text::substr(trim(fix_utf8(html_to_text($html, 0, false))), 0, self::TEXT_LENGTH);
    }

    /**
     * A date that may be unset.
     *
     * @param int $time
     * @return string|null
     */
    private static function date(int $time): ?string {
        return $time > 0 ? iri::time($time) : null;
    }

    /**
     * Leaves out what is not known.
     *
     * @param array $fields
     * @return array
     */
    private static function without_nulls(array $fields): array {
        return array_filter($fields, fn($value) => $value !== null);
    }
}
