"""A local OpenID Connect provider, and a hosted app that trusts it."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from uv import find_uv_bin

from tests.browser.actions import go
from tests.browser.server import free_port, serving, wait_for_port


@contextmanager
def provider():
    port, script = free_port(), Path(__file__).with_name("identity_provider.py")
    command = [find_uv_bin(), "run", "--python", sys.executable, "--script", script, str(port)]
    with subprocess.Popen(command) as process:
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def auth_section(issuer, port, *, as_google=False):
    google = '[auth.google]\nissuer = "https://accounts.google.com"'  # the name that its tokens must bear
    return f"""
        [auth]
        redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
        cookie_secret = "only-for-tests-only-for-tests-only-for-tests"
        {google if as_google else ""}
        client_id = "betaboard"
        client_secret = "only-for-tests"
        server_metadata_url = "{issuer}{"/google" if as_google else ""}/.well-known/openid-configuration"
    """


@contextmanager
def hosted(folder, secrets, *, issuer=None, as_google=False, port=None, **environment):
    port = port or free_port()
    auth = auth_section(issuer, port, as_google=as_google) if issuer else ""
    (file := folder / "secrets.toml").write_text(secrets + auth)
    with serving(f"--secrets.files={file}", port=port, BETABOARD_HOME=folder / "home", **environment) as server:
        yield server.url


def sign_in(page, account):
    """From a screen that has the button, and back to that screen."""
    address = page.url
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name=account, exact=True).first.click()
    page.get_by_test_id("stApp").wait_for()
    return go(page, address)
