"""The SQL plan against the rules as the manual states them, worked out one person at a time."""

import statistics
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.reading import read

ROWS = st.lists(
    st.tuples(
        st.sampled_from([*"123456", "", "(not set)"]),
        st.sampled_from(["A", "A", "B", "B", "$multiple"]),
        st.integers(1, 3),
        st.integers(0, 1),
        st.sampled_from([0, 0, 2.5, 7, -3]),
    ),
    max_size=25,
)
# So that each variant has somebody, and revenue is an amount.
ALWAYS = [("a", "A", 1, 0, 2.5), ("b", "B", 1, 1, 7)]


def by_hand(rows):
    """Each person's conversion and revenue, by variant and first day."""
    people = defaultdict(set)
    for line, (person, variant, *cells) in enumerate(rows):
        if variant != "$multiple":
            people[line if person in ("", "(not set)") else person].add((variant, *cells))
    groups = defaultdict(list)
    for own in people.values():
        variants, days, converted, revenue = zip(*own, strict=True)
        if len(set(variants)) == 1:
            groups[variants[0], min(days)].append((max(converted), sum(revenue)))
    return groups


@settings(max_examples=40, deadline=None, derandomize=True)
@given(ROWS)
def test_any_rows_give_the_counts_that_the_rules_give(rows):
    rows = ALWAYS + rows
    text = "\n".join(["user_id,variant,day,converted,revenue", *(",".join(map(str, row)) for row in rows)])
    table = read(("people.csv", text.encode())).table.query("visitors > 0").set_index(["metric", "variant", "day"])
    expected = by_hand(rows)
    assert len(table) == 2 * len(expected)
    for (variant, day), people in expected.items():
        converted, revenue = zip(*people, strict=True)
        share, amount = table.loc["converted", variant, day], table.loc["revenue", variant, day]
        assert (share["visitors"], share["conversions"]) == (len(people), sum(converted))
        sd = statistics.stdev(revenue) if len(people) > 1 else 0
        assert (amount["mean"], amount["sd"]) == pytest.approx((statistics.mean(revenue), sd))
