"""Values computed apart from symgeo, with mpmath at 80 digits or with solvers checked both ways.

A case with a `source` is our own input for a kind of fault reported there in another library.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import symgeo as sg

CASES = [
    json.loads(x) for x in Path(__file__).with_name("reference.jsonl").read_text().splitlines()
]


def decode(value):
    return (
        tuple(map(decode, value["blocks"])) if isinstance(value, dict) else np.array(value, float)
    )


@pytest.mark.parametrize("family", sorted({case["family"] for case in CASES}))
def test_reference_values(family):
    for case in (case for case in CASES if case["family"] == family):
        method = getattr(sg.load(family, **case["constants"]), case["call"])
        got, want = method(*map(decode, case["args"]), **case["kwargs"]), decode(case["value"])
        for a, b in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
            scale = np.abs(b[np.isfinite(b)]).max(initial=0)
            atol = case["rtol"] * scale + case.get("atol", 0)
            assert np.shape(a) == b.shape
            np.testing.assert_allclose(a, b, rtol=0, atol=atol, err_msg=str(case))
