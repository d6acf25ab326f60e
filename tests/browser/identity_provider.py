# /// script
# dependencies = ["oidc-provider-mock==0.3.4", "authlib<1.7"]
# ///
"""An OpenID Connect provider. It needs an older Authlib than the app's, so uv runs it in an environment of its own."""

import sys
import time

import flask
import oidc_provider_mock
from jinja2 import ChoiceLoader, DictLoader

GOOGLE = "https://accounts.google.com"  # only a name in the tokens: every address that is called is this server's
VERIFIED = {"email": "kim@example.com", "email_verified": True}
ACCOUNTS = {
    "editor": {"email": "editor@example.com", "email_verified": True},
    "viewer": {"email": "viewer@example.com", "email_verified": True},
    "stranger": {"email": "stranger@example.org", "email_verified": True},
    "unverified": {"email": "editor@example.com", "email_verified": False},
    "11 hours ago": VERIFIED | {"iat": int(time.time()) - 11 * 3600},
    "13 hours ago": VERIFIED | {"iat": int(time.time()) - 13 * 3600},
    "google workspace": VERIFIED | {"iss": GOOGLE, "hd": "example.com"},
    "google personal": VERIFIED | {"iss": GOOGLE},
    "google guest": VERIFIED | {"iss": GOOGLE, "email": "guest@example.com"},
    "entra": {"email": "kim@example.com", "xms_edov": "1"},
    "entra unverified": {"email": "kim@example.com", "xms_edov": "0"},
}

users = [oidc_provider_mock.User(sub=name, claims=claims) for name, claims in ACCOUNTS.items()]
app = oidc_provider_mock.app(user_claims=users)
# Its own frame takes a style sheet from the internet.
frame = DictLoader({"_base.html": "<!doctype html>{% block content %}{{ content }}{% endblock %}"})
app.jinja_env.loader = ChoiceLoader([frame, app.jinja_env.loader])


@app.get("/google/.well-known/openid-configuration")
def as_google():
    own = app.test_client().get("/.well-known/openid-configuration", base_url=flask.request.host_url)
    return own.json | {"issuer": GOOGLE}


app.run("127.0.0.1", int(sys.argv[1]), debug=False)
