"""Work on several cores gives what one core gives, and leaves no process behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from pins import case_bytes

from support import MISBEHAVING, MISBEHAVIOURS, contents, is_alive, manifest, shell, tiny_case
from testgen import InputError, ToolError, generate, run_suite, workers, write_suite
from testgen.api.generate import cases_for
from testgen.ops import OPERATORS
from testgen.run import children
from testgen.run.ahead import in_turn
from testgen.suite.folder import locked
from testgen.workers import in_parallel, shared_out


@pytest.fixture(autouse=True)
def with_three_jobs(monkeypatch):
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", "3")


@pytest.fixture
def as_if_one_thread(monkeypatch):
    """pytest's own workers have a second, which only waits."""
    monkeypatch.setattr(workers, "_has_one_thread", lambda: True)


def slow_pid(number):
    time.sleep(0.002 * (1 + number % 3))
    return number, os.getpid()


def in_a_new_process(line, jobs, status=0):
    environment = {**os.environ, "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs)}
    return shell(sys.executable, "-m", "testgen", *line.split(), env=environment, status=status)


def test_slow_items_go_to_workers_and_come_back_in_order(as_if_one_thread):
    numbers, pids = zip(*shared_out(slow_pid, range(60)), strict=True)
    assert numbers == tuple(range(60))
    others = set(pids) - {os.getpid()}
    assert len(others) > 1 and not any(map(is_alive, others))


def test_nothing_is_forked_beside_another_thread():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    pids = {pid for _, pid in shared_out(slow_pid, range(30))}
    done.set()
    assert pids == {os.getpid()}


def test_an_error_comes_in_its_turn_after_the_results_before_it(as_if_one_thread):
    def refusing(number):
        if number in (41, 42, 50):
            raise InputError(f"Not {number}.")
        return slow_pid(number)[0]

    results = []
    with pytest.raises(InputError, match=r"^Not 41\.$"):
        results.extend(shared_out(refusing, range(60)))
    assert results == list(range(41))


def test_a_bug_in_a_worker_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError) as raised:
        list(in_parallel([int, lambda: 1 // 0]))
    assert "1 // 0" in raised.value.__notes__[0]


def test_a_killed_worker_is_an_error_and_no_hang():
    with pytest.raises(ToolError, match="has died"):
        list(in_parallel([int, lambda: os.kill(os.getpid(), signal.SIGKILL)]))


def test_the_work_is_done_where_no_process_can_be_started(monkeypatch):
    def refusing():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refusing)
    assert list(in_parallel([os.getpid, os.getpid])) == [os.getpid()] * 2


def test_workers_end_when_testgen_is_killed():
    script = (
        "import os, time\nfrom testgen.workers import in_parallel\n"
        "for pid in in_parallel([lambda: time.sleep(0.05) or os.getpid()] * 10**4):\n"
        "    print(pid, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as program:
        pids = {int(program.stdout.readline()) for _ in range(9)}
        program.kill()
        program.communicate(timeout=60)  # Each worker holds the output open.
    assert len(pids) > 1 and program.pid not in pids


def test_a_worker_does_not_keep_a_folder_locked():
    with closing(in_parallel([int] * 50)) as results:
        with locked(Path()):
            next(results)
        shell("flock", "--nonblock", ".", "true")


def test_every_operators_cases_come_back_from_a_worker_whole():
    def made(operator):
        return list(cases_for(operator, "reference", 0, level="smoke")[0])[::4]

    def facts(case):
        flags = [tensor.data.flags for tensor in case.tensors.values()]
        assert all(each.aligned and not each.writeable for each in flags)
        return case_bytes(case), case.operator, case.ports, case.tolerance, case.describe()

    returned = in_parallel([partial(made, operator) for operator in OPERATORS])
    for operator, cases in zip(OPERATORS, returned, strict=True):
        assert list(map(facts, cases)) == list(map(facts, made(operator))), operator


@pytest.mark.parametrize(
    "line", ["conv2d --dtype int8,float32 --runtime tflm", "conv2d --count 60 --dtype int16"]
)
def test_a_command_writes_the_same_on_one_core_as_on_three(line):
    for jobs in (1, 3):
        in_a_new_process(f"{line} --out by_{jobs}", jobs)
    assert contents("by_1") == contents("by_3")


@pytest.mark.parametrize("line", ["score s", "verify s --oracle tflite-micro"])
def test_a_command_says_the_same_on_one_core_as_on_three(line):
    generate("add", "s")
    assert in_a_new_process(line, 1) == in_a_new_process(line, 3)


def test_damage_that_a_worker_finds_gets_the_usual_message():
    generate("add", "s")
    name = manifest("s")["cases"][-1]["name"]
    head, _, tail = Path("s/manifest.json").read_text().rpartition('"tolerance": ')
    Path("s/manifest.json").write_text(f'{head}"tolerance": -1{tail}')
    message = in_a_new_process("score s", 3, status=2)
    assert f"case {name!r}, is damaged" in message and message.count("\n") == 1


def test_runs_overlap_and_give_their_results_in_turn():
    second_has_ended = threading.Event()

    def first():
        assert second_has_ended.wait(60)
        yield 1

    def second():
        yield 2
        second_has_ended.set()
        raise ToolError("Lost.")

    results = []
    with pytest.raises(ToolError, match="Lost"):
        results.extend(in_turn([first(), second(), (n for n in [3])], at_once=2))
    assert results == [1, 2]


def test_a_program_that_ran_ahead_is_ended_with_the_run():
    started, programs = threading.Event(), []

    def first():
        yield started.wait(60)

    def second():
        programs.append(children.start(["sleep", "600"]))
        started.set()
        try:
            yield programs[0].stdout.read()
        finally:
            children.end(programs[0])

    with closing(in_turn([first(), second()], at_once=2)) as results:
        assert next(results)
    assert programs[0].returncode == -signal.SIGKILL


def test_images_side_by_side_give_the_verdicts_of_one_after_another(monkeypatch):
    kinds = ["fine"] * 1500
    kinds[700], kinds[1400] = "aborts", "faults"
    write_suite(
        [tiny_case(f"{kind}_{n}", MISBEHAVIOURS[kind]) for n, kind in enumerate(kinds)], "s"
    )
    verdicts = []
    for jobs in "13":
        monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", jobs)
        run = run_suite("s", "microbit", kernel_sources=[MISBEHAVING], defines=["TURNS=1"])
        assert [result.name for result in run.failures] == ["aborts_700", "faults_1400"]
        verdicts.append([(each.name, each.status, each.kind, each.cost) for each in run.results])
    assert verdicts[0] == verdicts[1]


def test_images_get_equal_shares():
    write_suite([tiny_case(f"case_{number}") for number in range(900)], "s")
    assert run_suite("s", "microbit").exit_status == 0
    listing = Path("s/.testgen-build/microbit/testgen_suite.images").read_text().splitlines()
    counts = [len(line.split()) for line in listing]
    assert len(counts) > 1 and max(counts) - min(counts) < 10
