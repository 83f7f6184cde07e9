"""Setting the block up, and the connection test against real servers that are wrong in each way."""

import contextlib
import http.server
import ssl
import subprocess
import threading

from playwright.sync_api import expect

from benchmarks.common import free_port

SETTINGS = "/admin/settings.php?section=blocksettingwaypost"
IDLE = "window.M?.util?.pending_js?.length === 0"


@contextlib.contextmanager
def answering(status, headers=(), tls=None):
    """A server that gives one answer to everything. Yields its URL and the requests that it saw."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"<html>Hello</html>")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def verdict(moodle, **settings):
    moodle.configure(**settings)
    return moodle.php(r"return (new \block_waypost\check\connection())->get_result()->get_summary();")


def test_an_admin_connects_the_site_and_chooses_courses(moodle, backend, course, login):
    moodle.php("remove_blocks();")
    moodle.configure(url="", key="")
    page = login(course.admin)
    page.goto(SETTINGS)
    test = page.locator("#adminsettings").get_by_role("alert").first
    expect(test).to_contain_text("enter its URL and a key")

    def save(key):
        page.wait_for_function(IDLE)
        page.locator("#admin-key").get_by_title("Enter new value").click()
        page.locator("#admin-key input").fill(key)
        page.get_by_role("button", name="Save changes").click()

    page.locator("#id_s_block_waypost_url").fill(backend.url + "/")
    save("not-the-key")
    expect(test).to_contain_text("The key was not accepted", timeout=60_000)
    page.wait_for_function(IDLE)
    page.locator("#admin-courses .form-autocomplete-downarrow").click()
    page.get_by_role("option", name="All courses").click()
    save(backend.key)
    expect(test).to_contain_text("Connected to Waypost", timeout=60_000)

    assert backend.key not in page.content()
    assert moodle.php(r"return \block_waypost\local\course::uses_waypost($id);", id=course.id)
    expect(page.locator(".debuggingmessage, .xdebug-error")).to_have_count(0)


def test_the_connection_test_names_the_fault(moodle, backend):
    assert "Nothing answers" in verdict(moodle, url=f"http://127.0.0.1:{free_port()}")
    assert "must begin with http" in verdict(moodle, url=backend.url.replace("http", "https"))
    assert "not Waypost" in verdict(moodle, url=f"{backend.url}/xapi")
    with answering(200) as (url, _):
        assert "not Waypost" in verdict(moodle, url=url)
    ingest = backend.command("key", "create", "sender", "--scope", "ingest").strip()
    assert "may only send statements" in verdict(moodle, url=backend.url, key=ingest)


def test_the_key_follows_no_redirect(moodle):
    with answering(200) as (elsewhere, seen), answering(307, [("Location", elsewhere)]) as (url, _):
        assert "redirects" in verdict(moodle, url=url)
    assert seen == []


def test_the_key_is_not_given_to_an_untrusted_certificate(moodle, tmp_path):
    pem = tmp_path / "self-signed.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, "-keyout", pem, "-out", pem]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with answering(200, tls=tls) as (url, seen):
        assert "certificate is not trusted" in verdict(moodle, url=url)
    assert seen == []


def test_moodle_accepts_the_zip(site, backend, tmp_path):
    backend.command("block", "zip", tmp_path / "block.zip")
    messages = site.php(
        r"""$files = core_plugin_manager::instance()->unzip_plugin_file($zip, $folder = make_request_directory());
        $validator = \core\update\validator::instance($folder, $files);
        $validator->assert_plugin_type('block');
        $validator->assert_moodle_version($CFG->version);
        $validator->execute();
        return $validator->get_messages();""",
        zip=str(tmp_path / "block.zip"),
    )
    assert {"componentmatch", "foundlangfile"} <= {message["msgcode"] for message in messages}
    # The site has the block already, perhaps in a folder that it cannot write to.
    faults = {message["msgcode"] for message in messages if message["level"] == "error"}
    assert faults <= {"targetexists", "pathwritable"}
