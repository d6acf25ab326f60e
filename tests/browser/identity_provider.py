# /// script
# dependencies = ["oidc-provider-mock==0.3.4", "authlib<1.7"]
# ///
"""An OpenID Connect provider. It needs an older Authlib than the app's, so uv runs it in an environment of its own."""

import sys

import oidc_provider_mock
from jinja2 import ChoiceLoader, DictLoader

ACCOUNTS = {
    "editor": {"email": "editor@example.com", "email_verified": True},
    "viewer": {"email": "viewer@example.com", "email_verified": True},
    "stranger": {"email": "stranger@example.org", "email_verified": True},
    "unverified": {"email": "editor@example.com", "email_verified": False},
}

users = [oidc_provider_mock.User(sub=name, claims=claims) for name, claims in ACCOUNTS.items()]
app = oidc_provider_mock.app(user_claims=users)
# Its own frame takes a style sheet from the internet.
frame = DictLoader({"_base.html": "<!doctype html>{% block content %}{{ content }}{% endblock %}"})
app.jinja_env.loader = ChoiceLoader([frame, app.jinja_env.loader])
app.run("127.0.0.1", int(sys.argv[1]), debug=False)
