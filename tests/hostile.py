"""Names that would do harm, or break something, if they were ever taken for more than text."""

import pandas as pd

NAMES = [
    "![x](http://127.0.0.1:9/x.png) [link](http://127.0.0.1:9)",
    "<img src=http://127.0.0.1:9/y onerror=alert(1)><b>bold</b><script>alert(1)</script>",
    '=HYPERLINK("http://127.0.0.1:9")',
    "{=1+1}",
    "constructor",
    "__proto__",
    'it\'s "v1.2" \\ `code` $x$ **star** :red[red] :smile: -> www.example.test a@example.test',
    ":material/home: # heading",
    "שלום עולם",
    "long " * 99 + "names",
]


def hostile_counts():
    """Each name as an experiment, and others as its variants, metrics, segments and owner."""
    rows = [
        {"experiment": name, "owner": name, "description": name, "metric": NAMES[i - metric], "variant": NAMES[i - arm]}
        | {"segment": NAMES[i - segment], "date": f"2026-03-{day:02}", "cumulative": False}
        | {"visitors": 1000 + 500 * (i % 3 == 2 and arm == 0), "conversions": 50 + 15 * arm + day % 3}
        for i, name in enumerate(NAMES)
        for metric in range(2)
        for arm in range(4)
        for segment in range(2)
        for day in range(1, 9)
    ]
    return pd.DataFrame(rows)
