"""What every report says of a run's errors and memory, in one wording."""

from testgen.run.results import CaseResult, RunResult

_MEMORY = {
    "scratch_asked": "scratch asked for",
    "scratch_touched": "scratch touched",
    "peak_stack": "peak stack",
}


def memory_of(result: CaseResult) -> dict[str, int]:
    """In bytes, by CaseResult's field: those that were measured."""
    return {name: size for name in _MEMORY if (size := getattr(result, name)) is not None}


def largest_memory(run: RunResult) -> dict[str, tuple[int, str]]:
    """By CaseResult's field, the most bytes and the first case that has them."""
    largest: dict[str, tuple[int, str]] = {}
    for result in run.results:
        for name, size in memory_of(result).items():
            if name not in largest or size > largest[name][0]:
                largest[name] = size, result.name
    return largest


def least_exact(run: RunResult) -> CaseResult | None:
    compared = (result for result in run.results if result.largest_error is not None)
    return max(compared, key=lambda result: result.largest_error or 0, default=None)


def number_text(number: float) -> str:
    """With enough digits to tell any two float32 values apart."""
    return f"{number:.9g}"


def measures_text(result: CaseResult) -> str:
    parts = [f"{_MEMORY[name]} {size:,} bytes" for name, size in memory_of(result).items()]
    if result.largest_error is not None:
        parts.append(f"largest error {number_text(result.largest_error)}")
    return ", ".join(parts)


def memory_summary(run: RunResult) -> str | None:
    largest = largest_memory(run)
    parts = [
        f"{label} {largest[name][0]:,} bytes" + f" ({largest[name][1]})" * (largest[name][0] > 0)
        for name, label in _MEMORY.items()
        if name in largest
    ]
    return f"Largest {', '.join(parts)}." if parts else None


def models_summary(run: RunResult) -> list[str]:
    """For each whole model that ran to its end, the arena and each layer's share of the cost."""
    lines = []
    for result in run.results:
        if (whole := result.whole) is None or whole.arena_bytes is None:
            continue
        lines.append(f"{result.name} uses {whole.arena_bytes:,} bytes of arena.")
        if whole.costs and result.cost_unit:
            total, width = sum(whole.costs.values()), max(map(len, whole.costs))
            lines.append(f"One invoke takes {total:,} {result.cost_unit}:")
            lines += [f"  {n:<{width}} {c:>14,} {c / total:6.1%}" for n, c in whole.costs.items()]
    return lines


def tolerance_summary(run: RunResult) -> str | None:
    if run.tolerance is None:
        return None
    option = f"--tolerance {number_text(run.tolerance)}"
    if (worst := least_exact(run)) is not None:
        where = f", in {worst.name}" if worst.largest_error else ""
        error = number_text(worst.largest_error or 0)
        return f"{option} was used. The largest error seen is {error}{where}."
    return f"{option} was used."
