"""Write the simulated sample: `python -m scripts.make_sample`. No figure in it comes from a real business."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

SEED = 12
TODAY = pd.Timestamp("2026-12-14")
PATH = Path(__file__).parents[1] / "data" / "sample" / "sample.csv"
DEVICES = {"Phone": 0.55, "Desktop": 0.33, "Tablet": 0.12}
WEEKDAY = np.array([1.05, 1.03, 1.0, 0.99, 0.96, 0.92, 1.05])


@dataclass
class Test:
    """The truth behind one experiment. `lifts` gives each variant's effect on the primary metric."""

    name: str
    owner: str
    metric: str
    base: float
    daily: int  # visitors for each variant
    days: int
    lifts: dict[str, float]
    model: str = "conversion"
    goal: str = "higher"
    ended: int = 0  # days ago
    also: list[tuple[str, str, float, float, str, str]] = field(default_factory=list)  # see REVENUE
    by_device: dict[str, float] = field(default_factory=dict)  # what each device multiplies the effect by
    twist: str = ""
    about: str = ""


# metric, model, base, lift, role, goal
REVENUE = ("Revenue", "mean", 3.4, 0.09, "secondary", "higher")
REFUNDS = ("Refunds", "conversion", 0.006, 0.0, "guardrail", "lower")
EVEN = dict.fromkeys(DEVICES, 1.0)

# fmt: off
SUBJECTS = {
    "Your basket misses you": 0.3, "10% off today": 0.2, "Still thinking?": 0.05, "Back in stock": 0,
    "Last chance": -0.1, "Picked for you": 0.04, "Free delivery inside": 0.12, "A quick question": -0.2,
    "We saved your size": 0.02, "New this week": -0.05, "Nearly gone": 0.08, "Treat yourself": -0.12,
    "Don't forget": -0.03,
}
TESTS = [
    Test("One-page checkout", "Checkout", "Purchases", 0.048, 4200, 21, {"One page": 0.15, "Two steps": 0.06},
         also=[REVENUE, REFUNDS], by_device={"Phone": 1.7, "Desktop": 0.1, "Tablet": 0.4},
         about="Does folding four checkout steps into fewer pages sell more?"),
    Test("Free delivery threshold", "Pricing", "Revenue", 3.6, 9000, 24, {"From 35": 0.11, "From 60": -0.03}, "mean",
         also=[REFUNDS], about="Free delivery starts at 50 today."),
    Test("Sign-up with passkeys", "Growth", "Sign-ups", 0.082, 2600, 16, {"Passkey first": 0.13}, by_device=EVEN),
    Test("Search autocomplete", "Search", "Clicks per search", 0.42, 3000, 14, {"With pictures": 0.07}, "rate"),
    Test("Help chat routing", "Support", "Minutes to reply", 14, 90, 18, {"By topic": -0.17}, "wait", "lower"),
    Test("Cancellation page offer", "Retention", "Cancellations", 0.31, 260, 26, {"Offer a pause": -0.12},
         goal="lower"),
    Test("Basket reminder subject", "Email", "Clicks", 0.035, 900, 12, SUBJECTS),
    Test("Countdown timer on offers", "Pricing", "Purchases", 0.045, 5200, 15, {"Timer": 0.11},
         also=[("Refunds", "conversion", 0.006, 0.6, "guardrail", "lower")],
         about="A clock on every discounted item."),
    Test("Autoplay product video", "Product pages", "Add to basket", 0.11, 3800, 13, {"Autoplay": -0.09},
         by_device=EVEN),
    Test("Account required to buy", "Checkout", "Purchases", 0.05, 4000, 5, {"Required": -0.24}),
    Test("Mega menu", "Navigation", "Add to basket", 0.1, 5000, 20, {"Mega menu": -0.025, "Side drawer": -0.04}),
    Test("Rounded buttons", "Design", "Add to basket", 0.11, 42000, 21, {"Rounded": 0.0}),
    Test("Footer links order", "Navigation", "Sign-ups", 0.08, 60000, 22, {"By popularity": 0.002}),
    Test("New landing page redirect", "Growth", "Sign-ups", 0.07, 2400, 14, {"New page": 0.1}, twist="lost"),
    Test("Recommendations holdout", "Search", "Purchases", 0.046, 9000, 19, {"Recommendations": 0.16}, twist="holdout"),
    Test("App install banner", "Growth", "Installs", 0.03, 9000, 14, {"Banner": 0.12}, twist="ramp"),
    Test("New home page hero", "Design", "Add to basket", 0.1, 7000, 24, {"Lifestyle photo": 0.2}, twist="fade"),
    Test("Size guide link", "Product pages", "Purchases", 0.047, 1300, 12, {"Beside sizes": 0.07}, also=[REFUNDS]),
    Test("Annual plan first", "Pricing", "Upgrades", 0.021, 1500, 17, {"Annual first": 0.1, "Savings badge": 0.05}),
    Test("Review stars in search", "Search", "Add to basket", 0.1, 1100, 9, {"Stars": 0.05}, by_device=EVEN),
    Test("Welcome tour", "Growth", "Sign-ups", 0.08, 700, 15, {"Three steps": 0.04, "Video": -0.02, "Checklist": 0.08}),
    Test("Gift wrap at checkout", "Checkout", "Revenue", 3.5, 2200, 16, {"Gift wrap": 0.04}, "mean"),
    Test("Delivery date promise", "Checkout", "Purchases", 0.05, 6000, 4, {"Exact date": 0.12}),
    Test("Wish list heart", "Product pages", "Saves per visit", 0.18, 700, 11, {"Heart": 0.03}, "rate"),
    Test("Referral reward", "Retention", "Referrals", 0.012, 900, 13, {"Both get 10": 0.12}, twist="stale"),
    Test("Enterprise contact form", "Growth", "Enquiries", 0.02, 30, 3, {"Short form": 0.3}),
    Test("Loyalty points display", "Retention", "Purchases", 0.05, 11, 2, {"Show points": 0.05}),
    Test("Guest checkout prompt", "Checkout", "Purchases", 0.046, 5000, 21, {"Guest first": 0.11}, ended=170),
    Test("Trust badges", "Checkout", "Purchases", 0.047, 1800, 14, {"Badges": 0.01}, ended=160),
    Test("Sticky add to basket", "Product pages", "Add to basket", 0.1, 3000, 21, {"Sticky": 0.09}, ended=135),
    Test("Larger thumbnails", "Search", "Add to basket", 0.1, 1500, 14, {"Large": 0.015}, ended=128),
    Test("Exit pop-up", "Growth", "Sign-ups", 0.08, 2500, 14, {"Pop-up": -0.08}, ended=105),
    Test("Prices ending in 9", "Pricing", "Purchases", 0.048, 2000, 21, {"Ends in 9": 0.02}, ended=98),
    Test("Newsletter on Sundays", "Email", "Clicks", 0.04, 1500, 14, {"Sunday": 0.0, "Tuesday": 0.02}, ended=92),
    Test("Wallet payments", "Checkout", "Purchases", 0.048, 4500, 21, {"Wallets": 0.12}, ended=70, also=[REVENUE]),
    Test("Breadcrumbs", "Navigation", "Add to basket", 0.1, 1600, 14, {"Breadcrumbs": 0.0}, ended=66),
    Test("Infinite scroll", "Search", "Add to basket", 0.1, 4000, 14, {"Infinite": -0.06}, ended=44),
    Test("Social sign-in", "Growth", "Sign-ups", 0.08, 1200, 21, {"Social": 0.025}, ended=38),
    Test("Low stock label", "Product pages", "Purchases", 0.047, 2000, 14, {"Only a few left": 0.03}, ended=20),
    Test("Dark mode emails", "Email", "Clicks", 0.04, 2000, 10, {"Dark": 0.0}, ended=12),
]
# fmt: on


def outcome(rng: np.random.Generator, model: str, visitors: int, value: float) -> dict[str, float]:
    if model == "conversion":
        return {"visitors": visitors, "conversions": rng.binomial(visitors, value)}
    if model == "rate":
        return {"exposure": visitors, "events": rng.poisson(visitors * value)}
    if model == "wait":
        return {"events": visitors, "total_time": round(rng.gamma(visitors, value))}
    spend = (rng.random(visitors) < 0.05) * rng.lognormal(np.log(value / 0.05) - 0.18, 0.6, visitors)
    return {"visitors": visitors, "mean": round(spend.mean(), 4), "sd": round(spend.std(ddof=1), 3)}


def simulate(test: Test, rng: np.random.Generator) -> list[dict[str, object]]:
    lifts, audience = {"Control": 0.0} | test.lifts, rng.lognormal(0, 0.15)
    last = TODAY - pd.Timedelta(days=test.ended + 12 * (test.twist == "stale"))
    rows: list[dict[str, object]] = []
    for day, date in enumerate(pd.date_range(end=last, periods=test.days)):
        ramping = test.twist == "ramp" and day < 7
        shares = {"lost": [1, 0.88], "holdout": [0.2, 1.8], "ramp": [1.8, 0.2] if ramping else [1, 1]}.get(test.twist)
        level = audience * WEEKDAY[date.weekday()] * (1.9 if ramping else 1)
        fade = np.exp(-day / 4) if test.twist == "fade" else 1
        for device, effect in (test.by_device or {"": 1.0}).items():
            for i, (variant, lift) in enumerate(lifts.items()):
                visitors = rng.poisson(test.daily * DEVICES.get(device, 1) * (shares[i] if shares else 1))
                primary = (test.metric, test.model, test.base, lift * fade, "primary", test.goal)
                for metric, model, base, change, role, goal in [primary, *test.also]:
                    change *= effect * (1 if role == "primary" else lift / max(lifts.values()))
                    labels = {"experiment": test.name, "date": date.date(), "segment": device, "metric": metric}
                    counts = outcome(rng, model, visitors, base * level * (1 + change))
                    rows.append(
                        labels | {"variant": variant} | counts | ({"role": role, "goal": goal} if day == 0 else {})
                    )
    rows[0] |= {"owner": test.owner, "status": "ended" if test.ended else "running", "description": test.about}
    return rows


def sample() -> str:
    rows = [row for i, test in enumerate(TESTS) for row in simulate(test, np.random.default_rng([SEED, i]))]
    return pd.DataFrame(rows).assign(cumulative=False).to_csv(index=False, float_format="%.10g", lineterminator="\n")


if __name__ == "__main__":
    PATH.write_text(sample(), encoding="utf-8")
