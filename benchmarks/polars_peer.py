"""What an analyst would write for `joining.py`: one covariate, no days and no pairs. It has its own environment."""

import sys

import polars as pl
import tea_tasting as tt

assignments, orders = (
    pl.scan_parquet(path) if path.endswith(".parquet") else pl.scan_csv(path, try_parse_dates=True)
    for path in sys.argv[1:]
)
during = pl.col("ordered_at") >= pl.col("assigned_at")
people = (
    assignments.join(orders, on="user_id", how="left")
    .group_by("experiment", "user_id", "variant")
    .agg(
        revenue=pl.col("revenue").filter(during).sum(),
        before=pl.col("revenue").filter(~during).sum(),
        orders=during.sum(),
    )
    .with_columns(bought=(pl.col("orders") > 0).cast(pl.Int8))
    .collect()
)
experiment = tt.Experiment(
    revenue=tt.Mean("revenue", "before"),
    bought=tt.Mean("bought", "before"),
    order_value=tt.RatioOfMeans("revenue", "orders"),
)
for _, own in people.group_by("experiment"):
    print(experiment.analyze(own, control="control"))
