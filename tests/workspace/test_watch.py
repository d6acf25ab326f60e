"""`betaboard watch` against a webhook on the loopback address."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from core.cli.main import main
from core.present.reports.chats import CHATS
from core.workspace import store
from core.workspace.access import OWNER
from core.workspace.files import PROJECT
from core.workspace.watch import posting, webhook
from tests.workspace.hook import listening
from tests.workspace.samples import csv
from tests.workspace.sheet import published

HOME = "https://board.example.com"


@pytest.fixture
def hook(monkeypatch):
    with listening() as server:
        monkeypatch.setenv("BETABOARD_WEBHOOK", server.url)
        yield server


@pytest.fixture
def run(app, capsys, caplog, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BETABOARD_HOME", str(app.database.parent))
    monkeypatch.setenv("BETABOARD_URL", f"{HOME}/")
    monkeypatch.setattr(posting, "PAUSE", 0)
    monkeypatch.setattr(webhook, "PAUSES", (0, 0))

    def call(*arguments):
        status, (output, errors) = main(list(arguments)), capsys.readouterr()
        assert "hunter2" not in output + errors + caplog.text
        return status, output + errors

    return call


def linked(messages):
    addresses = re.findall(rf'{HOME}/experiment[^|"]*', json.dumps(messages))
    return [parse_qs(urlsplit(address).query)["experiment"][0] for address in addresses]


def test_news_is_posted_once_with_a_link_back(run, hook, where, monkeypatch, tmp_path):
    if isinstance(where, str):
        monkeypatch.setenv("BETABOARD_DATABASE", where)
    (tmp_path / "a.csv").write_bytes(csv(**{"Zebra & co": 190, "Price": 101, "Banner": 40}))
    run("save", "a.csv")
    assert "Ship “B”" in run("watch", "--dry-run")[1] and not hook.bodies
    assert run("watch") == run("watch") == (0, "")
    [message] = hook.taken()
    assert message["text"] == "1 new winner, 1 doing harm"
    assert linked(message) == ["Zebra & co", "Banner"]


def test_without_a_webhook_it_is_printed_once(app, run):
    app.upload(csv(Zebra=190))
    status, output = run("watch")
    assert status == 0 and output.startswith("1 new winner\n\nNew winner\n  Zebra: Ship “B”.")
    assert run("watch") == (0, "")


FAILURES = {
    "an error": ((500, "", {}), "error 500"),
    "gone": ((404, "no_service hunter2", {}), "still exists"),
    "a redirect": ((302, "", {"Location": "/elsewhere"}), "error 302"),
    "a long wait": ((429, "", {"Retry-After": "600"}), "error 429"),
    "an error inside a 200": ((200, "Microsoft Teams endpoint returned HTTP error 413", {}), "error 413"),
    "hanging up": ((None, "", {}), "cannot be reached"),
}


@pytest.mark.parametrize(("answer", "words"), FAILURES.values(), ids=FAILURES)
def test_news_survives_a_webhook_that_fails(app, run, hook, answer, words):
    app.upload(csv(Zebra=190))
    usual, hook.usual = hook.usual, answer
    status, errors = run("watch")
    assert status == 2 and words in errors and "waits for the next run" in errors
    hook.usual = usual
    assert run("watch") == run("watch") == (0, "")
    assert linked(hook.taken()) == ["Zebra"]


def test_a_refusal_that_passes_is_tried_again(app, run, hook):
    app.upload(csv(Zebra=190))
    hook.answers = [(429, "", {"Retry-After": "0"}), (503, "", {})]
    assert run("watch") == (0, "") and linked(hook.taken()) == ["Zebra"]


@pytest.mark.parametrize("service", CHATS)
def test_long_news_keeps_to_the_limits_and_goes_on_where_it_failed(app, run, hook, service):
    names = [f"{'試験' * 20}{number}" for number in range(40)]
    app.upload(csv(**dict.fromkeys(names, 190)))
    hook.answers = [hook.usual, (400, "", {})]
    assert [run("watch", "--format", service)[0] for _ in range(2)] == [2, 0]
    assert max(map(len, hook.bodies)) <= {"slack": 13_000, "teams": 28_000}[service]
    messages = hook.taken()
    assert sorted(linked(messages)) == sorted(names)
    for blocks in (message.get("blocks", []) for message in messages):
        assert len(blocks) <= 50 and all(len(block["text"]["text"]) <= 3000 for block in blocks)


def test_a_flood_ends_in_a_count(app, run, hook):
    app.upload(csv(**{f"t{number}": 190 for number in range(300)}))
    assert run("watch") == run("watch") == (0, "")
    messages = hook.taken()
    assert len(messages) == posting.MOST_MESSAGES
    assert f"{300 - len(linked(messages))} more" in messages[-1]["blocks"][-1]["text"]["text"]
    assert len(app.visit().news()) == 300


@pytest.mark.parametrize("service", CHATS)
@pytest.mark.parametrize("digest", [[], ["--digest"]])
def test_names_mention_nobody_and_link_nowhere(app, run, hook, service, digest):
    name = "<!channel> @here <@U1> <at>Everyone</at> [x](https://a.example) <https://a.example|y> {{DATE(x)}}"
    app.upload(f"experiment,variant,visitors,conversions,owner\n{name},A,900,90,{name}\n{name},{name},900,190,{name}")
    assert run("watch", "--format", service, *digest)[0] == 0
    [message] = hook.taken()
    assert linked(message) == [name]
    text = re.sub(rf'<?{HOME}[^|"]*', "", json.dumps(message, ensure_ascii=False)).replace(
        "http://adaptivecards.io", ""
    )
    assert "channel" in text and not re.search(r"<[!@/ah]|@\w|\]\(|://|\{\{", text)


def test_teams_gets_an_adaptive_card_by_its_address(app, run, hook, monkeypatch):
    monkeypatch.setenv("BETABOARD_WEBHOOK", f"{hook.url}/triggers/manual/paths/invoke?sig=hunter2")
    app.upload(csv(Zebra=190))
    run("watch")
    [message] = hook.taken()
    [attachment] = message["attachments"]
    assert (message["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    assert attachment["content"]["type"] == "AdaptiveCard" and linked(message) == ["Zebra"]


@pytest.mark.parametrize("address", ["hunter2", "ftp://127.0.0.1/hunter2", "https://[hunter2", "https:///hunter2"])
def test_a_wrong_address_is_refused_and_not_repeated(app, run, monkeypatch, address):
    app.upload(csv(Zebra=190))
    monkeypatch.setenv("BETABOARD_WEBHOOK", address)
    status, errors = run("watch")
    assert status == 2 and "must be one address" in errors


def test_two_runs_at_once_post_once_and_one_that_died_holds_nothing_up_for_long(app, run, hook, monkeypatch):
    app.upload(csv(Zebra=190))
    statuses = []
    hook.on_request = lambda: statuses.append(main(["watch"]))
    assert run("watch")[0] == 0 and statuses == [2] and len(hook.taken()) == 1

    hook.on_request = lambda: None
    app.upload(csv(Price=190))
    with store.Store(app.database).watching(OWNER):
        assert "Another run" in run("watch")[1]
        monkeypatch.setattr(store, "LONGEST_SILENCE", 0)
        assert run("watch") == (0, "") and linked(hook.taken()) == ["Price"]


def test_the_digest_goes_by_owner_and_leaves_the_news_untold(app, run):
    app.upload(csv(Zebra=190, Price=101, Banner=40, Menu=180))
    owners = {"Zebra": "Web", "Price": "Web", "Menu": "Apps"}
    app.write("define", {"experiments": {name: {"owner": owner} for name, owner in owners.items()}})
    app.visit().decide("Menu", "B", "It paid back")
    status, output = run("watch", "--digest")
    title, *owners = (part.splitlines() for part in output.split("\n\n"))
    assert status == 0 and title[0].endswith("3 experiments: 1 to ship, 1 to stop, 1 to leave running.")
    assert [[line.partition(":")[0].strip() for line in own] for own in owners] == [
        ["Apps", "Menu"],
        ["Web", "Zebra", "Price"],
        ["No owner", "Banner"],
    ]
    assert "Shipped “B” on" in owners[0][1] and "It paid back" in owners[0][1]
    assert run("watch", "--digest")[1] == output and "Zebra" in run("watch")[1]


def test_with_no_data_it_fails_and_never_speaks_of_the_sample(run):
    status, errors = run("watch")
    assert status == 2 and "Nothing is saved yet" in errors


def test_the_documented_workflow_posts_from_a_checkout(app, hook, tmp_path):
    script = textwrap.dedent(re.search(r"run: \|\n(.*?)```", (PROJECT / "docs/watch.md").read_text(), re.DOTALL)[1])
    (tmp_path / ".streamlit").mkdir()
    app.upload(csv(Zebra=190))
    with published(csv(Price=190)) as sheet:
        secrets = {
            "BETABOARD_DATABASE": f"sqlite:///{app.database}",
            "BETABOARD_SOURCES": f'[sources.S]\ncsv = "{sheet.url}"',
        }
        paths = {"PATH": str(Path(sys.executable).parent), "PYTHONPATH": str(PROJECT), "BETABOARD_URL": HOME}
        done = subprocess.run(
            ["/bin/sh", "-ec", script], cwd=tmp_path, env=os.environ | secrets | paths, capture_output=True
        )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert sorted(linked(hook.taken())) == ["Price", "Zebra"]
