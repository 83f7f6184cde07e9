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
 * Opens and closes each card's options. They are plain disclosures, so they work alike under Bootstrap 4 and 5.
 *
 * @module     block_waypost/menu
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

/**
 * Shows or hides one card's options.
 *
 * @param {HTMLElement} button
 * @param {Boolean} open
 */
const show = (button, open) => {
    button.setAttribute('aria-expanded', open);
    document.getElementById(button.getAttribute('aria-controls')).hidden = !open;
};

/**
 * Listens for a slot's menus.
 *
 * @param {HTMLElement} root The slot.
 */
export const init = root => {
    const opened = () => root.querySelector('[data-action="menu"][aria-expanded="true"]');
    const closeUnlessInside = ({target}) => {
        if (opened()?.parentElement.contains(target) === false) {
            show(opened(), false);
        }
    };
    document.addEventListener('focusin', closeUnlessInside);
    document.addEventListener('click', event => {
        closeUnlessInside(event);
        const button = event.target.closest('[data-action="menu"]');
        if (root.contains(button)) {
            show(button, button !== opened());
        }
    });
    root.addEventListener('keydown', event => {
        const button = opened();
        if (event.key === 'Escape' && button) {
            show(button, false);
            button.focus();
        }
    });
};
