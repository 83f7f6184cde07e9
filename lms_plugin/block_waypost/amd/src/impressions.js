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
 * Reports the recommendations that come into view. One that is never scrolled to was not seen.
 *
 * @module     block_waypost/impressions
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

import Log from 'core/log';
import {call} from 'block_waypost/repository';

const reported = new Set();
let observer = null;

/**
 * Watches the cards now shown. Each is reported once for this page.
 *
 * @param {HTMLElement} root The slot.
 */
export const watch = root => {
    observer?.disconnect();
    observer = new IntersectionObserver(entries => {
        const items = entries
            .filter(entry => entry.intersectionRatio >= 0.5)
            .map(({target}) => ({cmid: Number(target.dataset.cmid), reason: target.dataset.reason}))
            .filter(item => !reported.has(JSON.stringify(item)));
        items.forEach(item => reported.add(JSON.stringify(item)));
        if (items.length) {
            call('record_shown', {courseid: Number(root.dataset.courseid), items}, true).catch(Log.debug);
        }
    }, {threshold: 0.5});
    root.querySelectorAll('.block-waypost-lists:not([data-fallback]) [data-reason]').forEach(card => observer.observe(card));
};
