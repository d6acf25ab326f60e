"""An experiment's plan: what it says, and the bar and the end that follow from it."""

import pandas as pd
import pytest

from core import Settings
from tests.analysis.tables import WIN, counts, days, outcome


def planned(table, settings=None, **plan):
    return outcome(table, experiments={"T": plan}, **(settings or {}))


def test_a_plan_is_in_the_results_and_outranks_the_files_owner():
    table = days(([1000] * 10, 50), ([1000] * 10, 52), owner="Web")
    plan = {"hypothesis": "Fewer steps", "owner": "Growth", "link": "https://example.com/a?b=1", "planned_days": 21}
    row = planned(table, tags=["checkout", " mobile,checkout"], **plan)
    assert row[list(plan)].to_dict() == plan
    assert (row["tags"], row["planned_end"]) == ("checkout, mobile", pd.Timestamp("2026-03-22"))
    assert planned(table)["owner"] == "Web"


def test_the_usual_length_is_for_experiments_that_state_none():
    table, usual = days(([1000] * 10, 50), ([1000] * 10, 52)), {"planned_days": 28}
    assert planned(table, usual)["planned_end"] == pd.Timestamp("2026-03-29")
    assert planned(table, usual, planned_days=14)["planned_end"] == pd.Timestamp("2026-03-15")
    assert pd.isna(planned(table, usual, planned_days=0)["planned_end"])
    assert pd.isna(planned(counts(*WIN), usual)["planned_end"])


@pytest.mark.parametrize(
    "plan", [{"link": "javascript:alert(1)"}, {"planned_days": -1}, {"bar": 97.5}, {"margin": 1}, {"tags": [1]}]
)
def test_a_wrong_plan_is_refused(plan):
    with pytest.raises(ValueError, match=next(iter(plan))):
        Settings.of({"experiments": {"t": plan}})


def test_a_plan_and_a_currency_survive_a_link_and_a_file(tmp_path):
    changed = Settings(currency="€", planned_days=14, experiments={"t": {"tags": "a, b"}}, metrics={"m": {"worth": 4}})
    assert Settings().typed(changed.texts_from(Settings())) == changed
    (tmp_path / "s.toml").write_text(changed.to_toml(), encoding="utf-8")
    assert Settings.load(tmp_path / "s.toml") == changed
    assert not changed.typed(Settings().texts_from(changed)).currency
