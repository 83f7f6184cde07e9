"""The block's own PHPUnit tests, and Moodle's checks of a plugin."""

import shutil
import subprocess
from pathlib import Path

import pytest


def run(site, *command):
    done = subprocess.run(command, cwd=site.directory, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def phpunit(site):
    if not (site.directory / "phpunit.xml").is_file():
        pytest.skip("needs the Moodle's PHPUnit: run admin/tool/phpunit/cli/init.php")
    return lambda *arguments: run(site, "php", "vendor/bin/phpunit", "--fail-on-risky", "--fail-on-warning", *arguments)


def test_the_blocks_suite(phpunit):
    assert "OK" in phpunit("--testsuite", "block_waypost_testsuite")


def test_moodles_checks_of_a_privacy_provider(site, phpunit):
    assert "OK" in phpunit("--filter", "block_waypost", Path(site.dirroot) / "privacy/tests/privacy/provider_test.php")


def test_moodles_coding_style(site):
    if not shutil.which("phpcs") or "moodle" not in run(site, "phpcs", "-i"):
        pytest.skip("needs phpcs with moodle-cs")
    assert run(site, "phpcs", "-q", "--standard=moodle", "--extensions=php", f"{site.dirroot}/blocks/waypost") == ""
