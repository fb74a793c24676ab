"""Scoring a suite."""

from os import PathLike

from testgen.analysis.score import Score, score, smallest_subset
from testgen.errors import InputError
from testgen.suite.read import read_suite
from testgen.suite.write import write
from testgen.user_path import given_path


def score_suite(
    folder: str | PathLike[str], minimize: bool = False, out: str | PathLike[str] | None = None
) -> Score:
    """With `minimize`, it writes the smallest subset that catches as much to `out`, or in place."""
    if out is not None and not minimize:
        raise InputError("--out is for --minimize. Give that too, or drop it.")
    destination = None if out is None else given_path("--out", out)
    suite = read_suite(folder)
    result = score(suite.cases, every_catch=minimize)
    if not minimize:
        return result
    kept = smallest_subset(suite.cases, result.entries)
    if not kept:
        raise InputError("No case catches a fault, so there is nothing to keep.")
    modelled = [c for c in kept if (suite.folder / "models" / f"{c.identifier}.tflite").exists()]
    write(suite._replace(folder=destination or suite.folder, cases=kept), modelled)
    return result._replace(kept=[case.name for case in kept])
