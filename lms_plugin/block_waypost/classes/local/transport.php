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

/**
 * The one place where the plugin touches the network.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class transport {
    /** @var int Seconds to wait for a connection. */
    private const CONNECT_TIMEOUT = 3;

    /**
     * Sends one request.
     *
     * @param string $method
     * @param string $path
     * @param string|null $json
     * @param int $timeout Seconds.
     * @return array The HTTP status and the body.
     * @throws backend_exception If there is no answer.
     */
    public function send(string $method, string $path, ?string $json, int $timeout): array {
        global $CFG;
        require_once($CFG->libdir . '/filelib.php');

        if (!str_starts_with($path, '/')) {
            throw new \coding_exception('A path must begin with a slash, or it could change the host.');
        }
        try {
            $key = config::key();
        } catch (\moodle_exception $e) {
            // The database has moved to a server without the site's encryption key.
            throw new backend_exception(401, $e->getMessage());
        }
        // Moodle blocks private hosts and most ports, which is where a backend lives. Lifting that is safe only because
        // the host is the administrator's and redirects are off. Moodle's defaults also skip TLS checks and never time out.
        $curl = new \curl(['ignoresecurity' => true]);
        $curl->setHeader(["Authorization: Bearer $key", 'Content-Type: application/json', 'Accept: application/json', 'Expect:']);
        $options = [
            'CURLOPT_FOLLOWLOCATION' => 0,
            'CURLOPT_SSL_VERIFYPEER' => 1,
            'CURLOPT_SSL_VERIFYHOST' => 2,
            'CURLOPT_CONNECTTIMEOUT' => self::CONNECT_TIMEOUT,
            'CURLOPT_TIMEOUT' => $timeout,
            'CURLOPT_CUSTOMREQUEST' => $method,
        ];
        $url = config::url() . $path;
        $text = $json === null ? $curl->get($url, [], $options) : $curl->post($url, $json, $options);
        if ($curl->get_errno()) {
            throw new backend_exception(0, $curl->error, $curl->get_errno());
        }
        return [(int) $curl->get_info()['http_code'], (string) $text];
    }
}
