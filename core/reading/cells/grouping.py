"""Grouping rows by whole-number keys, which is many times quicker than grouping by text."""

import numpy as np
import pandas as pd


def group(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """One small whole number for each combination of codes."""
    key = first
    for codes in others:
        if (size := int(codes.max(initial=0)) + 1) > 1:
            key = key.astype(np.int32 if (int(key.max()) + 1) * size < 2**31 else np.int64)
            key *= size
            key += codes
            if key.max(initial=0) > 4 * len(key):
                key = pd.factorize(key)[0]
    return key


def firsts(key: np.ndarray) -> np.ndarray:
    """The first row of each group. A number that no row has gets the last row."""
    first = np.full(int(key.max(initial=-1)) + 1, len(key) - 1)
    for start in range(0, len(key), 2**16):
        part = key[start : start + 2**16]
        np.minimum.at(first, part, np.arange(start, start + len(part)))
    return first


def how_many(key: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(key)))


def total_in(key: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the sum over its group."""
    return np.bincount(key, values)[key]


def any_in(key: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return total_in(key, mask) > 0 if mask.any() else mask


def repeats(key: np.ndarray) -> np.ndarray:
    """The rows whose group has appeared before."""
    return firsts(key)[key] != np.arange(len(key))
