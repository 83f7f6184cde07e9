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
 * Calls to the block's external functions. The browser talks to Moodle alone, never to the backend.
 *
 * @module     block_waypost/repository
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

import Ajax from 'core/ajax';

/**
 * Calls one of the block's functions.
 *
 * @param {String} name Without the component's prefix.
 * @param {Object} args
 * @param {Boolean} background Whether the learner did not ask for it, so that it must not keep their session alive.
 * @returns {Promise}
 */
export const call = (name, args, background = false) =>
    Promise.resolve(Ajax.call([{methodname: `block_waypost_${name}`, args}], true, true, background)[0]);
