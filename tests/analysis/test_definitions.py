"""Which metric decides, which way is better, and which variant is the control: as defined, and as guessed."""

from itertools import permutations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import Settings, analyze
from tests.analysis.tables import FLAT, LOSS, WIN, counts, means, metrics, outcome


@pytest.mark.parametrize(
    ("nearest", "others"),
    [
        ("Purchases", ["Add to cart", "Reached checkout", "Product views"]),
        ("orders", ["opens", "clicks", "unsubscribes"]),
        ("Subscribed", ["Started trial", "Sign-ups", "Visited pricing"]),
        ("Leads", ["Link clicks", "Bounces"]),
        ("bookingCompleted", ["searched", "checkoutClicks"]),
        ("Purchases", ["purchased_last_year", "pre_period_purchase"]),
    ],
)
def test_the_outcome_nearest_the_money_decides_in_any_order(nearest, others):
    for names in permutations([nearest, *others]):
        row = outcome(metrics(**{name: WIN if name == nearest else FLAT for name in names}))
        assert row[["metric", "metric_assumed", "verdict"]].tolist() == [nearest, True, "ship"]


def test_revenue_decides_only_if_it_has_odds_and_is_about_everyone():
    purchases = counts(*WIN, metric="Purchases")
    assert outcome(pd.concat([purchases, means(5, 6, metric="Revenue")]))["metric"] == "Revenue"
    assert outcome(pd.concat([purchases, means(5, 6, metric="Revenue", sd=None)]))["metric"] == "Purchases"
    assert (
        outcome(pd.concat([purchases, means(50, 51, metric="Revenue", visitors=[1000, 1200])]))["metric"] == "Purchases"
    )


@pytest.mark.parametrize(
    ("purchases", "revenue", "decider", "verdict"),
    [
        (WIN, 5.3, "Purchases", "ship"),  # revenue is 93% likely to be up
        (LOSS, 4.7, "Purchases", "keep_control"),
        (WIN, 5.05, "Revenue", "keep_running"),  # smaller orders may have eaten the gain
        (LOSS, 5.3, "Revenue", "keep_running"),
        (WIN, 4, "Revenue", "keep_control"),
        (FLAT, 6, "Revenue", "ship"),
    ],
)
def test_purchases_speak_for_unsure_revenue_only_where_it_agrees(purchases, revenue, decider, verdict):
    table = pd.concat([counts(*purchases, metric="Purchases"), means(5, revenue, metric="Revenue")])
    assert outcome(table)[["metric", "verdict"]].tolist() == [decider, verdict]
    assert outcome(table, metrics={"Revenue": {"role": "primary"}})["metric"] == "Revenue"


def test_and_they_do_so_whichever_variant_came_first():
    table = pd.concat([counts(*LOSS, metric="Purchases"), means(5.3, 5, metric="Revenue")])
    assert outcome(table.replace({"variant": {"A": "red", "B": "blue"}}))["winner"] == "red"


def test_of_steps_with_unknown_names_the_rarer_decides():
    assert outcome(metrics(alpha=[(20000, 9000)] * 2, omega=WIN))["metric"] == "omega"


@pytest.mark.parametrize("flag", [[(20000, 0), (20000, 400)], [(20000, 20000), (20000, 300)]])
def test_a_flag_that_the_design_sets_neither_decides_nor_is_asked_about(flag):
    row = outcome(metrics(treated=flag, stayed=WIN))
    assert row[["metric", "verdict"]].tolist() == ["stayed", "ship"]


@pytest.mark.parametrize(
    "table", [counts((2000, 0), (2000, 1900), metric="voucher"), counts(*WIN, metric="bought_last_year")]
)
def test_alone_it_blocks_the_verdict_until_it_is_declared_the_outcome(table):
    results = analyze(table)
    assert results.experiments.loc[0, ["verdict", "flags"]].str.split(";").str[0].tolist() == [
        "check_data",
        "no_outcome",
    ]
    assert results.questions[["cause", "verdict"]].to_numpy().tolist() == [["outcome", "ship"]]
    assert outcome(table, metrics={table["metric"][0]: {"role": "primary"}})["verdict"] == "ship"


def test_a_rare_outcome_can_be_zero_in_one_arm():
    assert outcome(counts((5000, 0), (5000, 40), metric="metric 1"))["verdict"] == "ship"


def test_precedence_of_a_direction():
    table = counts(*WIN, metric="Calls")
    of_metric = {"metrics": {"calls ": {"goal": "lower"}}}
    of_experiment = {"experiments": {"T": {"metrics": {"Calls": {"goal": "lower"}}}}}

    def settled(table, **settings):
        return analyze(table, Settings(**settings)).metrics.iloc[0][["goal", "goal_source"]].tolist()

    assert settled(table) == ["higher", "guess"]
    assert settled(table, **of_metric) == ["lower", "metric"]
    table = table.assign(goal="higher")
    assert settled(table, **of_metric) == ["higher", "file"]
    assert settled(table, **of_metric, **of_experiment) == ["lower", "experiment"]
    assert settled(table, **of_experiment, goal_of={"t": {"Calls": "higher"}}) == ["higher", "what_if"]


def test_precedence_of_the_deciding_metric():
    table, settings = metrics(**dict.fromkeys(["Purchases", "a", "b", "c", "d", "e"], FLAT)), {}
    assert outcome(table)["metric"] == "Purchases"
    settings["metrics"] = {"a": {"role": "primary"}}
    assert outcome(table, **settings)["metric"] == "a"
    table["role"] = table["metric"].map({"b": "primary"})
    assert outcome(table, **settings)["metric"] == "b"
    for name, more in {"c": {"experiments": {"t": {"primary": "c"}}}, "d": {"primary": "d"}}.items():
        settings |= more
        assert outcome(table, **settings)["metric"] == name
    assert outcome(table, **settings, primary_of={"t": "e"})["metric"] == "e"


@pytest.mark.parametrize("own", ['primary = "b"', 'metrics.b.role = "primary"'])
def test_the_settings_files_primary_gives_way_to_an_experiments_own_and_a_links_does_not(own, tmp_path):
    table = metrics(Purchases=FLAT, a=FLAT, b=FLAT, c=FLAT)
    table = pd.concat([table, table.assign(experiment="u"), table.assign(experiment="v")])
    (tmp_path / "s.toml").write_text(f'primary = "a"\n[experiments.t]\n{own}')
    deployed = Settings.load(tmp_path / "s.toml").updated({"experiments": {"v": {"primary": "c"}}})

    def deciding(**what_ifs):
        return analyze(table, deployed.typed(what_ifs)).experiments["metric"].tolist()

    assert deciding() == deciding(bar="0.99") == ["b", "a", "c"]
    assert deciding(primary="a") == ["a", "a", "a"]


def test_an_experiment_can_free_itself_of_a_guardrail():
    table = metrics(Purchases=WIN, Refunds=WIN)
    table, team = pd.concat([table, table.assign(experiment="u")]), {"Refunds": {"role": "guardrail"}}
    own = {"u": {"metrics": {"Refunds": {"role": "secondary"}}}}
    verdicts = analyze(table, Settings(metrics=team, experiments=own)).experiments["verdict"]
    assert verdicts.tolist() == ["keep_control", "ship"]


@pytest.mark.parametrize("split", ["90/10", {"B": 0.9, "a": 0.1}, "any"])
def test_a_defined_control_and_split(split):
    table = counts((10000, 600), (90000, 4500))
    assert outcome(table)["verdict"] == "check_data"
    row = outcome(table, experiments={"t": {"control": "b", "split": split}})
    assert row[["control", "verdict", "winner"]].tolist() == ["B", "ship", "A"]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"metrics": {"Purchaces": {"role": "primary"}}}, "Purchaces"),
        ({"primary": "Purchaces"}, "Purchaces"),
        ({"experiments": {"gone": {"primary": "Purchases"}}}, "gone"),
        ({"experiments": {"t": {"primary": "Purchaces"}}}, "Purchaces"),
        ({"experiments": {"t": {"control": "old"}}}, "old"),
        ({"experiments": {"t": {"split": "1/1/1"}}}, "planned split"),
    ],
)
def test_a_name_that_matches_nothing_is_reported_and_costs_nothing(settings, named):
    results = analyze(metrics(Purchases=WIN), Settings(**settings))
    [problem] = results.problems.itertuples()
    assert named in problem.problem and not problem.left_out
    assert results.experiments["verdict"].tolist() == ["ship"]


@pytest.mark.parametrize(
    "wrong", [{"role": "boss"}, {"goal": "up"}, {"margin": 2}, {"margin": -0.1}, {"colour": "red"}]
)
def test_a_wrong_definition_is_refused(wrong):
    with pytest.raises(ValueError, match=f"metrics.m.{next(iter(wrong))}"):
        Settings.parse({"metrics": {"m": wrong}})


NAMES = st.text(min_size=1, max_size=8)
DEFINITIONS = st.fixed_dictionaries(
    {"role": st.sampled_from(["primary", "guardrail"])},
    optional={"margin": st.floats(0, 0.5), "repeats": st.booleans()},
)


@given(st.dictionaries(NAMES, DEFINITIONS, max_size=3), st.dictionaries(NAMES, DEFINITIONS, max_size=3), NAMES)
def test_definitions_survive_their_file_and_a_link(tmp_path_factory, team, visitor, experiment):
    base, path = Settings(metrics=team), tmp_path_factory.getbasetemp() / "definitions.toml"
    changed = Settings(bar=0.99, metrics=visitor, experiments={experiment: {"split": "90/10", "metrics": team}})
    path.write_bytes(changed.to_toml().encode())
    assert Settings.load(path).changes_from(changed) == {}
    assert base.typed(changed.texts_from(base)).changes_from(changed) == {}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_without_a_control_the_best_wins_whichever_came_first(order):
    names, arms = ["red", "green", "blue"], [(20000, 1000), (20000, 1040), (20000, 1250)]
    row = outcome(counts(*(arms[i] for i in order), variant=[names[i] for i in order]))
    assert row[["verdict", "winner", "control_assumed"]].tolist() == ["ship", "blue", True]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_nor_does_a_weak_first_variant_make_a_winner_of_a_tie(order):
    names, arms = ["red", "green", "blue"], [(20000, 1000), (20000, 1240), (20000, 1250)]
    assert outcome(counts(*(arms[i] for i in order), variant=[names[i] for i in order]))["verdict"] != "ship"


def test_a_guessed_direction_is_called_higher_and_not_better():
    table = metrics(Purchases=WIN, Widgets=WIN)
    assert outcome(table)["reason"].endswith("clearly higher on Widgets.")
    assert outcome(table, metrics={"Widgets": {"goal": "higher"}})["reason"].endswith("clearly better on Widgets.")
    assert "is lower" in outcome(metrics(Widgets=LOSS))["reason"]
