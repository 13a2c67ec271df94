"""Success rates with their uncertainty."""

from typing import Any

import numpy as np
from scipy.stats import binomtest


def rate(hits: int, trials: int) -> dict[str, Any]:
    """A share with its count and its 95% Wilson interval."""
    if not trials:
        return {"rate": None, "of": 0}
    interval = binomtest(hits, trials).proportion_ci(method="wilson")
    return {
        "rate": round(hits / trials, 3),
        "of": trials,
        "interval": np.round(interval, 3).tolist(),
    }
