"""Which columns are the variant and the outcomes, in simulated files laid out like common public ones."""

import pytest

from tests.people.simulated import ROWS, assert_means, examined, table
from tests.reading.helpers import said


@pytest.mark.parametrize(
    ("layout", "variant"),
    [
        ("id:id, page:page, con_treat:arm", "con_treat"),
        ("user id:id, test group:ad/psa, most ads day:Monday/Friday", "test group"),
        ("channel:Web/Phone, segment:Mens E-Mail/No E-Mail/Womens E-Mail", "segment"),
        ("channel:Web/Phone, offer:Discount/No Offer", "offer"),
        ("ID:id, Promotion:Yes/No, V1:count", "Promotion"),
        ("user_id:id, device:web/mobile, test:treated", "test"),
        ("client_id:id, treatment_flg:treated, treatment_cost:flag", "treatment_flg"),
        ("user_id:id, checkout_page:A/B/C, gender:M/F", "checkout_page"),
        ("distinct_id:id, $feature/new-nav:blue/green", "$feature/new-nav"),
        ("user_id:id, feature_enabled:True/False", "feature_enabled"),
        ("user_id:id, version:1.2/1.3, ab_group:A/B", "ab_group"),
        ("user_id:id, variant_shown:A/B, variant_assigned:A/B", "variant_assigned"),
        ("user_id:id, split:train/test, treated:treated", "treated"),
        ("user_id:id, plan:baseline/pro, account_type:test/regular, group:1/2", "group"),
        ("user_id:id, campaign:Spring/Autumn, subject:Hello/Hurry", "subject"),
    ],
)
def test_the_variant_is_found(layout, variant):
    frame = table(f"{layout}, converted:flag")
    reading = examined(frame)
    assert not reading.questions
    assert reading.roles["variant"] == [variant]
    assert_means(reading.counts, "converted", frame["converted"], frame[variant])


@pytest.mark.parametrize(
    "column",
    ["device:A/I", "gender:M/F", "country:US/CA", "membership:gold/basic", "payment_method:card/cash",
     "customer_type:new/existing", "age_group:18-24/25-34", "store_type:A/B/C", "group:male/female", "smoker:Yes/No",
     "phone_model:iPhone/Pixel", "email_domain:gmail/yahoo", "exp_id:246/247"],
)  # fmt: skip
def test_two_values_do_not_make_a_variant_until_the_user_says_so(column):
    frame, name = table(f"user_id:id, {column}, converted:flag"), column.split(":")[0]
    reading = examined(frame)
    assert reading.counts.table.empty
    [question] = reading.questions
    assert_means(examined(frame, **question.answers[0].changes).counts, "converted", frame["converted"], frame[name])


def test_two_separate_assignments_are_a_question():
    frame = table("user_id:id, exp_header:control/bold, exp_checkout:control/short, converted:flag")
    [question] = examined(frame).questions
    chosen = [examined(frame, **answer.changes).roles["variant"] for answer in question.answers]
    assert sorted(chosen) == [["exp_checkout"], ["exp_header"]]


@pytest.mark.parametrize(
    ("layout", "metrics"),
    [
        ("recency:count, history:amount, mens:flag, newbie:flag, visit:flag, spend:spend", "visit, spend"),
        ("f0:amount, f1:amount, conversion:flag, exposure:flag", "conversion"),
        ("orders:count, revenue:spend, orders_covariate:count, revenue_covariate:spend", "orders, revenue"),
        ("pre_score:amount, post_score:amount", "post_score"),
        ("revenue0:amount, revenue1:amount", "revenue1"),
        ("spend_last_month:spend, num_previous_orders:count, days_since_signup:count, spend:spend", "spend"),
        ("clnt_age:count, num_accts:count, bal:amount, calls_6_mnth:count, completed:flag", "completed"),
        ("is_premium:flag, is_subscriber:flag, has_app:flag, LoggedInFlag:flag, clicked:flag", "clicked"),
        ("is_premium:lifted, clicked:flag", "is_premium, clicked"),
        ("tenure:count, Partner:Yes/No, MonthlyCharges:amount, Churn:Yes/No", "Churn"),
        ("gender:M/F, freelunch:flag, readscore:amount", "readscore"),
        ("age:count, adopted:flag", "adopted"),
        ("clicked:flag, upsell:flag", "clicked, upsell"),
        ("Alter:count, Gekauft:ja/nein, Umsatz:spend", "Gekauft, Umsatz"),
        ("price:treated, got_banner:nearly treated, Voucher_Applied:treated, purchased:flag", "purchased"),
        ("completed_max:flag, new_orders:count, share_clicked:flag", "completed_max, new_orders, share_clicked"),
        (
            "upgraded_to_mobile:flag, returning_7d:flag, price_paid:spend",
            "upgraded_to_mobile, returning_7d, price_paid",
        ),
        ("platform_os:5/6, yes:flag, no:flag", "yes, no"),
        ("discount_amount:amount, new_checkout:nearly treated, converted:flag", "converted"),
        ("customer_ltv:amount, avg_monthly_spend:amount, converted:flag", "converted"),
        ("ltv:spend, converted:bought", "ltv, converted"),
        ("sessions_l28d:count, last_purchase_amount:amount, preperiod_revenue:spend, purchased:flag", "purchased"),
        ("left_before_paid:flag, completed_initial_setup:flag", "left_before_paid, completed_initial_setup"),
        ("credit_card_added:flag, entered_code:flag, preorder:flag", "credit_card_added, entered_code, preorder"),
        ("day1:flag, day7:flag", "day1, day7"),
        ("signup_date:date, application_date:if date, purchase_date:if date", "application_date, purchase_date"),
        ("converted:bought, date_subscribed:if date", "converted"),
        ("action:Clicked/Not Clicked", "Clicked"),
        ("event_name:page_view/purchase", "page_view, purchase"),
        ("signup_source:paid/organic, converted:flag", "converted"),
    ],
)
def test_outcomes_are_kept_and_traits_are_not_metrics(layout, metrics):
    reading = examined(table(f"user_id:id, variant:arm, {layout}"))
    assert not reading.questions
    counts = reading.counts.table.query("not is_part")
    assert set(counts["metric"]) == set(metrics.split(", "))
    assert (counts.groupby("metric")["visitors"].sum() == ROWS).all()
    assert not counts["may_repeat"].any()
    assert counts["size_unit"].isna().all()


@pytest.mark.parametrize(
    "layout",
    ["clnt_age:count, num_cards:count, bal:amount", "age:count, re74:amount, re78:amount", "is_premium:flag"],
)
def test_traits_alone_are_a_question_and_the_answer_is_obeyed(layout):
    frame = table(f"user_id:id, variant:arm, {layout}")
    [question] = examined(frame).questions
    for answer in question.answers:
        [name] = answer.changes["mapping"]["outcome"]
        assert_means(examined(frame, **answer.changes).counts, name, frame[name], frame["variant"])
    assert question.answers


@pytest.mark.parametrize(
    ("layout", "mapping", "metric"),
    [
        ("user_id:id, device:I/A, age:count, converted:flag", {"variant": "device", "outcome": "age"}, "age"),
        ("variant:arm, visitors:count, users:count", {"outcome": "visitors"}, "visitors"),
        ("variant:arm, exposed_users:count, score:amount", {"outcome": "score"}, "score"),
        ("user_id:id, variant:arm, a:flag, converted:flag", {"conversions": "a"}, "a"),
        ("user_id:id, variant:arm, a:flag", {"visitors": "user_id", "conversions": "a"}, "a"),
        ("user_id:id, variant:arm, n:one, a:flag", {"visitors": "n", "conversions": "a"}, "a"),
        ("user_id:id, variant:arm, errs:count", {"events": "errs"}, "errs"),
        ("user_id:thrice, variant:arm, a:flag", {"ignore": "user_id"}, "a"),
        ("user_id:thrice, session_id:id, variant:arm, a:flag", {"user": "session_id"}, "a"),
    ],
)
def test_a_mapping_is_obeyed(layout, mapping, metric):
    frame = table(layout)
    counts = examined(frame, mapping=mapping).counts
    assert set(counts.table["metric"]) == {metric}
    assert_means(counts, metric, frame[metric], frame[mapping.get("variant", "variant")])


@pytest.mark.parametrize("outsider", ["false", "disabled", "$multiple", ""])
def test_people_outside_the_test_are_not_a_variant(outsider):
    frame = table(f"user_id:id, variant:control/test/{outsider}, converted:flag")
    inside = frame[frame["variant"] != outsider]
    assert_means(examined(frame).counts, "converted", inside["converted"], inside["variant"])


@pytest.mark.parametrize("values", [("old_page", "new_page"), (0, 1), (39, 59)])
def test_a_column_that_mirrors_the_variant_and_contradicts_it_is_a_warning(values):
    frame = table("user_id:id, group:arm, converted:flag")
    treated = frame["group"] == "treatment"
    frame["shown"] = [values[each] for each in treated]
    assert examined(frame).counts.problems.empty

    frame["shown"] = [values[each] for each in treated ^ (frame.index % 40 == 0)]
    counts = examined(frame).counts
    assert "“shown” follows “group”, but contradicts it in 12 rows" in said(counts)
    assert_means(counts, "converted", frame["converted"], frame["group"])


def test_variants_may_share_a_page_and_still_be_contradicted():
    frame = table("user_id:id, group:A/B/C, converted:flag")
    frame["placement"] = frame["group"].map({"A": "top", "B": "side", "C": "side"}).mask(frame.index < 30, "top")
    wrong = (frame["group"][:30] != "A").sum()
    assert f"contradicts it in {wrong} rows" in said(examined(frame).counts)
