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
 * Marks recommended activities where they stand in the course.
 *
 * @module     block_waypost/marks
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

/**
 * Replaces the marks with those of the lists now shown.
 *
 * @param {HTMLElement} root The slot.
 */
export const update = root => {
    document.querySelectorAll('.block-waypost-mark').forEach(mark => mark.remove());
    root.querySelectorAll('[data-list] [data-reason]').forEach(card => {
        const list = card.closest('[data-list]');
        const mark = document.createElement('span');
        mark.className = `block-waypost-mark block-waypost-${list.dataset.list}`;
        mark.textContent = list.querySelector('h2').textContent;
        document.querySelector(`#module-${card.dataset.cmid} .activityname`)?.append(mark);
    });
};
