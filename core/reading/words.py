OVERALL = r"(?i:\(?(?:all|total|totals|grand total|overall|everyone|!?statsig_topline|topline|gesamt|alle|all (?:users|visitors|segments|devices|countries|traffic|platforms))\)?)"
