"""`testgen hunt graph`: what it draws, how it shrinks, and the hunt on the real interpreter."""

from collections import Counter

import numpy as np
import pytest
from tflite_micro.python.tflite_micro import runtime

from support import cli, runtime_root
from testgen import hunt_graph
from testgen.runtimes import runtime_named
from testgen.search.graph_shrinking import shrunk
from testgen.search.graphs import GraphDrawing, drawable_operators

TFLM = runtime_named("tflm")


@pytest.fixture(scope="module")
def drawn():
    dtypes, rules = ("int8", "int16", "float32"), TFLM.rules_named(None)
    drawing = GraphDrawing(TFLM, drawable_operators(TFLM), dtypes, 0, rules)
    return [drawing.drawn(number) for number in range(100)]


def test_graphs_have_branches_joins_and_many_operators(drawn):
    networks = [graph.network for graph, _ in drawn]
    assert {len(network.layers) for network in networks} == set(range(2, 11))
    assert len({name for _, case in drawn for name in case.operator.operators}) >= 50
    branching = joining = 0
    for network in networks:
        reads = [{*layer.reads.values()} - {*network.inputs} for layer in network.layers]
        branching += any(count > 1 for count in Counter(i for each in reads for i in each).values())
        joining += any(len(each) > 1 for each in reads)
    assert min(branching, joining) >= 15


def test_the_wheel_gives_each_graphs_outputs(drawn):
    for _, case in drawn:
        interpreter = runtime.Interpreter.from_bytes(case.operator.data, arena_size=1 << 20)
        for invoke in range(len(case.input.data)):
            for number, tensor in enumerate(case.inputs.values()):
                shape = interpreter.get_input_details(number)["shape"]
                interpreter.set_input(np.array(tensor.data[invoke]).reshape(shape), number)
            interpreter.invoke()
            for number, tensor in enumerate(case.outputs.values()):
                observed = interpreter.get_output(number).ravel().astype(float)
                error = np.abs(observed - tensor.data[invoke].ravel()).max()
                assert error <= case.tolerance, case.name


def test_a_failure_that_needs_two_layers_shrinks_to_them(drawn):
    def feeds_a_multiplication(graph):
        layers = graph.network.layers
        written = {index for layer in layers for index in layer.writes.values()}
        return any(
            layer.case.operator.name == "mul" and written & {*layer.reads.values()}
            for layer in layers
        )

    failing = [graph for graph, _ in drawn if feeds_a_multiplication(graph)][:5]
    smallest = [shrunk(graph, feeds_a_multiplication) for graph in failing]
    assert [len(graph.network.layers) for graph in smallest] == [2] * 5
    assert np.median([graph.network.layers[-1].case.output.data.size for graph in smallest]) <= 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--runtime reference", "no interpreter"),
        ("--operators quantize", "Drop it from --operators"),
        ("--dtype int4", "int8, int16 or float32"),
    ],
)
def test_bad_options_get_one_message(options, words):
    assert words in cli(f"hunt graph {options}", status=2)


@pytest.mark.parametrize("target", ["host", "mps2-an386"])
def test_nothing_is_found_in_the_real_interpreter(target):
    result = hunt_graph(cases=200, seed=0, target=target, runtime_root=runtime_root("tflm", target))
    assert (result.exit_status, result.tally.counts["passed"]) == (0, 200)
