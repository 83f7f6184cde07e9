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
 * Fills the slot once the page has loaded, keeps it current, and passes on what the learner says.
 *
 * @module     block_waypost/slot
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

import Log from 'core/log';
import Pending from 'core/pending';
import {getString} from 'core/str';
import * as Impressions from 'block_waypost/impressions';
import * as Marks from 'block_waypost/marks';
import * as Menu from 'block_waypost/menu';
import {call} from 'block_waypost/repository';

/** The shortest time between refreshes that a change of focus causes, in milliseconds. */
const REFRESH_GAP = 1000;

class Slot {
    /**
     * @param {HTMLElement} root
     */
    constructor(root) {
        this.root = root;
        this.content = root.querySelector('[data-region="content"]');
        this.message = root.querySelector('[role="status"]');
        this.undoButton = root.querySelector('[data-action="undo"]');
        this.courseid = Number(root.dataset.courseid);
        this.place = root.dataset.place;
        this.html = null;
        this.undo = null;
        this.loads = 0;
        this.loadedAt = 0;
        this.acting = false;
    }

    /**
     * Fetches the content. Of overlapping fetches the last one counts.
     *
     * @param {Boolean} background Whether the learner did not ask for it.
     */
    async load(background = false) {
        const pending = new Pending('block_waypost/slot:load');
        const turn = ++this.loads;
        this.loadedAt = Date.now();
        try {
            const html = await (this.place === 'learning'
                ? call('get_learning', {courseid: this.courseid}, background)
                : call('get_panel', {courseid: this.courseid, cmid: Number(this.root.dataset.cmid)}, background));
            if (turn === this.loads && html !== this.html) {
                this.show(html);
            }
        } catch (error) {
            Log.debug(error);
            // Recommendations are an extra and can be left out quietly. "My learning" is the whole page.
            if (this.place === 'learning') {
                this.say(await getString('learning_down', 'block_waypost'));
            }
        }
        if (turn === this.loads) {
            this.root.classList.remove('block-waypost-expected');
            this.root.setAttribute('aria-busy', false);
        }
        pending.resolve();
    }

    /**
     * Replaces the content, keeping the keyboard's place in it.
     *
     * @param {String} html
     */
    show(html) {
        const focused = this.content.contains(document.activeElement) ? document.activeElement : null;
        this.html = html;
        this.content.innerHTML = html.trim();
        if (focused) {
            const same = document.getElementById(focused.dataset.focus ?? focused.id);
            (same?.offsetParent ? same : this.content.querySelector('a'))?.focus({preventScroll: true});
        }
        Marks.update(this.root);
        Impressions.watch(this.root);
    }

    /**
     * Shows a message, which screen readers announce.
     *
     * @param {String} text
     * @param {Object|null} undo The feedback that would take back what it confirms.
     */
    say(text, undo = null) {
        const hadFocus = document.activeElement === this.undoButton;
        this.message.textContent = text;
        this.message.parentElement.classList.toggle('block-waypost-saying', text !== '');
        this.undo = undo;
        this.undoButton.hidden = !undo;
        if (undo) {
            this.undoButton.focus();
        } else if (hadFocus) {
            this.content.querySelector('a')?.focus();
        }
    }

    /**
     * Gives feedback, and shows its effect.
     *
     * @param {Object} feedback
     * @param {Object|null} undo
     */
    async giveFeedback(feedback, undo = null) {
        const confirmation = await call('give_feedback', {courseid: this.courseid, ...feedback});
        await this.load();
        this.say(confirmation, undo);
    }

    /**
     * Does what a button stands for.
     *
     * @param {HTMLElement} button
     */
    async perform(button) {
        const {action, kind, value, answer} = button.dataset;
        if (action === 'feedback') {
            const {cmid, rating = 0} = button.closest('[data-cmid]').dataset;
            const reason = button.closest('[data-reason]')?.dataset.reason ?? '';
            const feedback = {cmid: Number(cmid), kind, value: Number(value), reason};
            // A rating can leave the lists as they were, and the menu that it came from must still close.
            this.html = null;
            await this.giveFeedback(feedback, feedback.value ? {...feedback, value: Number(rating)} : null);
        } else if (action === 'undo') {
            await this.giveFeedback(this.undo);
        } else if (action === 'correct') {
            await call('correct_belief', {
                courseid: this.courseid,
                kind: button.closest('[data-kind]').dataset.kind,
                name: button.closest('[data-name]').dataset.name,
                ...(value && {value: Number(value)}),
            });
            await this.load();
            this.say(await getString('saved_correction', 'block_waypost'));
        } else {
            await call('answer_notice', {courseid: this.courseid, answer});
            await this.load();
            const confirmations = {on: 'saved_on', off: this.place === 'learning' ? 'saved_off' : 'student_off'};
            this.say(answer in confirmations ? await getString(confirmations[answer], 'block_waypost') : '');
        }
    }

    /**
     * Handles a click on the slot, one action at a time.
     *
     * @param {Event} event
     */
    async click(event) {
        const button = event.target.closest('button[data-action]:not([data-action="menu"])');
        if (!button || this.acting) {
            return;
        }
        const pending = new Pending('block_waypost/slot:click');
        this.acting = true;
        try {
            await this.perform(button);
        } catch (error) {
            this.say(error.message ?? await getString('student_notsaved', 'block_waypost'), this.undo);
        }
        this.acting = false;
        pending.resolve();
    }

    /**
     * Refreshes when the learner comes back. Files and links open elsewhere, so no page load tells of them.
     */
    refresh() {
        if (!document.hidden && !this.acting && Date.now() - this.loadedAt > REFRESH_GAP) {
            this.load(true);
        }
    }
}

/**
 * Starts a slot.
 *
 * @param {HTMLElement} root
 */
export const init = root => {
    const slot = new Slot(root);
    if (slot.place === 'course') {
        // Moodle offers no hook above a course's content, so the slot arrives at the foot of the page.
        document.querySelector('.course-content')?.before(root);
    }
    root.classList.add('block-waypost-placed');
    Menu.init(root);
    root.addEventListener('click', event => slot.click(event));
    window.addEventListener('pageshow', event => event.persisted && slot.load(true));
    window.addEventListener('focus', () => slot.refresh());
    document.addEventListener('visibilitychange', () => slot.refresh());
    slot.load();
};
