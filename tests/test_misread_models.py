"""What a .tflite file holds is read as it is meant, or refused with the true reason."""

import copy
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

from support import ROOT, cli
from testgen import ModelWarning, from_model, generate, read_suite, run_plan

DATA = ROOT / "tests/data"
Op, Type = schema.BuiltinOperator, schema.TensorType


class Model:
    """One operator's own model, to edit. Its tensors are the operands and then the output."""

    def __init__(self, operator="fully-connected", **options):
        (self.case,) = generate(operator, "own", count=1, emit_tflite=True, **options).cases
        data = Path(f"own/models/{self.case.name}.tflite").read_bytes()
        self.root = schema.ModelT.InitFromPackedBuf(bytearray(data))
        self.graph = self.root.subgraphs[0]
        self.tensors, self.node = self.graph.tensors, self.graph.operators[0]
        self.node.inputs, self.graph.inputs = list(self.node.inputs), list(self.graph.inputs)

    def put_before(self, code, place):
        """An operator that gives this operand. Returns its input: the operand as it was."""
        self.tensors.append(copy.deepcopy(self.tensors[place]))
        self.tensors[place].buffer, source = 0, len(self.tensors) - 1
        self.graph.inputs = [source if index == place else index for index in self.graph.inputs]
        entry, node = schema.OperatorCodeT(), schema.OperatorT()
        entry.builtinCode = code
        node.opcodeIndex, node.inputs, node.outputs = (
            len(self.root.operatorCodes),
            [source],
            [place],
        )
        self.root.operatorCodes.append(entry)
        self.graph.operators.insert(0, node)
        return self.tensors[source]

    def store(self, tensor, data):
        self.root.buffers.append(schema.BufferT())
        self.root.buffers[-1].data = np.frombuffer(data, np.uint8)
        tensor.buffer = len(self.root.buffers) - 1

    def saved(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), b"TFL3")
        Path("m.tflite").write_bytes(builder.Output())
        return "m.tflite"

    def reason(self):
        """Why its last layer is skipped."""
        return cli("from-model --layers", len(self.graph.operators) - 1, self.saved(), status=2)


def test_either_opcode_field_alone_names_the_operator():
    (case,) = from_model(DATA / "mul_with_new_opcode_only.tflite").cases
    model = Model("mul")
    model.root.operatorCodes[0].builtinCode = 0
    assert case.name == from_model(model.saved()).cases[0].name == "layer_00_mul"


def test_a_softmax_keeps_its_wider_output():
    (case,) = from_model(DATA / "softmax_int8_to_int16.tflite").cases
    assert (case.input.dtype, case.output.dtype) == ("int8", "int16")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("external_weights", "its filter is stored outside this file"),
        ("compressed_weights", "its filter is compressed"),
        ("blockwise_int4", "its filter has blockwise quantization"),
    ],
)
def test_files_that_need_what_testgen_lacks(name, reason):
    assert reason in cli("from-model", DATA / f"{name}.tflite", status=2)


@pytest.mark.parametrize(
    ("part", "field", "value", "reason"),
    [
        (lambda m: m.tensors[1], "buffer", 0, "the file has no values for its filter"),
        (lambda m: m.tensors[2], "buffer", 0, "the file has no values for its bias"),
        (lambda m: m.tensors[1], "sparsity", schema.SparsityParametersT(), "filter is sparse"),
        (lambda m: m.tensors[1], "type", Type.INT4, "bytes, where int4"),
        (lambda m: m.tensors[1], "type", Type.BFLOAT16, "its filter is bfloat16"),
        (lambda m: m.tensors[3], "quantization", None, "its output is int8 with no scale"),
        (lambda m: m.tensors[0].quantization, "detailsType", 1, "input has custom quantization"),
        (lambda m: m.node.builtinOptions, "weightsFormat", 1, "its weights are shuffled"),
        (lambda m: m.node.builtinOptions, "fusedActivationFunction", 4, "no fused TANH"),
        (lambda m: m.node, "builtinOptionsType", 1, "not those of FULLY_CONNECTED"),
        (lambda m: m.node, "inputs", [0, 1, 2, 0], "more inputs or outputs"),
    ],
)
def test_an_edited_layer_is_skipped_for_the_true_reason(part, field, value, reason):
    model = Model()
    setattr(part(model), field, value)
    assert reason in model.reason()


@pytest.mark.parametrize(
    ("operator", "part", "field", "value", "reason"),
    [
        ("concatenation", "options", "fusedActivationFunction", 1, "concatenation with fused RELU"),
        ("concatenation", "node", "inputs", [0] * 11, "10 inputs at most, not 11"),
        ("concatenation", "node", "inputs", [0, -1, 1], "it lacks an input"),
        ("concatenation", "scale", "zeroPoint", [127], "changes the quantization"),
        ("split", "options", "numSplits", 1, "do not give its 2 outputs"),
        ("split", 0, "buffer", 0, "its tensor of axis is not known before it runs"),
        ("greater", 2, "type", Type.INT32, "no greater from int8 to int32"),
        ("svdf", 4, "isVariable", False, "its state is not a variable"),
        ("svdf", 4, "quantization", None, "its state is int16 with no scale"),
        ("svdf", "graph", "inputs", [0, 4], "it shares its state"),
    ],
)
def test_a_layer_with_other_ports_is_skipped_for_the_true_reason(
    operator, part, field, value, reason
):
    model = Model(operator)
    parts = {"options": model.node.builtinOptions, "node": model.node, "graph": model.graph}
    parts |= {"scale": model.tensors[1].quantization, **dict(enumerate(model.tensors))}
    setattr(parts[part], field, value)
    assert reason in model.reason()


def test_a_float_bias_is_not_quantized_on_the_models_behalf():
    model = Model()
    model.tensors[2].type = Type.FLOAT32
    model.store(model.tensors[2], model.case.tensors["bias"].data.astype("<f4").tobytes())
    assert "int8 input and float32 bias" in model.reason()


def test_an_option_that_the_schema_gains_later_is_not_ignored():
    model = Model("mul")
    model.node.builtinOptions = schema.AddOptionsT()
    model.node.builtinOptions.potScaleInt16 = False  # A second slot, which MulOptions lacks.
    assert "newer than this testgen" in model.reason()


def test_compressed_weights_of_the_usual_size_are_known_by_the_metadata():
    builder = flatbuffers.Builder()

    def table(slot, kind, value):
        builder.StartObject(2)
        getattr(builder, f"Prepend{kind}Slot")(slot, value, 0)
        return builder.EndObject()

    inner = table(0, "Int32", 1)
    for slot in (0, 1):  # lut_tensors, and subgraphs
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(inner)
        inner = table(slot, "UOffsetTRelative", builder.EndVector())
    builder.Finish(inner)
    model, entry = Model(), schema.MetadataT()
    entry.name, model.root.metadata = "COMPRESSION_METADATA", [entry]
    model.store(entry, builder.Output())
    assert "its filter is compressed" in model.reason()


def test_a_layer_that_must_keep_its_scale_is_not_read_as_if_it_did():
    model = Model("max-pool2d")
    model.tensors[1].quantization.scale = model.tensors[1].quantization.scale * 2
    assert "changes the quantization" in model.reason()


def test_weights_that_are_an_input_of_the_model_must_be_given():
    model = Model()
    model.tensors[1].buffer = 0
    model.graph.inputs.append(1)
    assert "its filter is an input of the model that has no --input-data" in model.reason()
    given = [model.case.tensors[role].data for role in ("input", "filter")]
    (case,) = from_model(model.saved(), input_data=given).cases
    assert np.array_equal(case.output.data, model.case.output.data)
    model.put_before(Op.RESHAPE, 1)
    assert "its filter is known only when the model runs" in model.reason()


def test_a_constant_from_a_skipped_layer_is_not_drawn():
    model = Model()
    model.put_before(Op.DENSIFY, 1)
    assert "its filter is a constant from layer_00_densify" in model.reason()
    model = Model("add")
    model.graph.inputs = [0]
    model.store(model.put_before(Op.NEG, 1), model.case.tensors["input2"].data.tobytes())
    assert "its input2 is a constant from layer_00_neg" in model.reason()


def test_float16_weights_reach_their_layer_without_a_warning():
    model = Model(dtype="float32")
    source, halves = model.put_before(Op.DEQUANTIZE, 1), model.case.tensors["filter"].data
    source.type = Type.FLOAT16
    model.store(source, halves.astype("<f2").tobytes())
    assert "Warning" not in cli("from-model --out s", model.saved())
    assert np.array_equal(read_suite("s").cases[0].tensors["filter"].data, halves.astype("f2"))


def test_random_activations_and_unused_input_data_are_told_to_every_caller():
    model = Model()
    model.put_before(Op.GELU, 0)  # The wheel has none either.
    np.save("x.npy", model.case.input.data)
    output = cli("from-model --input-data x.npy", model.saved())
    assert "Warning: m.tflite: In 1 of 1 case, from layer_01_fully_connected on" in output
    assert "random ones, since layer_00_gelu is skipped" in output
    assert "--input-data has no effect: the values of x.npy reach no case" in output
    Path("plan.toml").write_text('[[suite]]\nmodel = "m.tflite"\nout = "s"\n')
    with pytest.warns(ModelWarning, match="random ones"):
        run_plan("plan.toml")
    assert "Warning: m.tflite: In 1 of 1 case" in cli("plan plan.toml")


def test_other_ways_in_which_a_suite_is_not_the_real_model_get_a_warning():
    model = Model("add")
    np.save("x.npy", model.case.input.data)
    assert "input 1 has no --input-data" in cli("from-model --input-data x.npy", model.saved())
    model.graph.inputs, model.tensors[1].isVariable = [0], True
    model.tensors[0].shapeSignature = [-1] * len(model.tensors[0].shape)
    model.root.subgraphs.append(model.graph)
    output = cli("from-model --fit host", model.saved())
    for words in ("1 is a variable", "dynamic size", "has 1 more", "--fit host has no effect"):
        assert words in output


@pytest.mark.parametrize("operator", ["quantize", "relu"])
def test_an_input_that_mostly_saturates_gets_a_warning(operator):
    model = Model(operator, input="1x64")
    for tensor in model.tensors:
        if tensor.quantization:
            tensor.quantization.scale, tensor.quantization.zeroPoint = [1 / 255], [-128]
    image = np.zeros((1, 64))
    image[0, :16] = np.linspace(0, 255, 16)
    np.save("x.npy", image)
    output = cli("from-model --input-data x.npy", model.saved())
    assert (
        "Most of x.npy saturates: its values run from 0 to 255, and the model takes 0 to 1"
        in output
    )
    np.save("x.npy", image / 255)
    assert "Warning" not in cli("from-model --input-data x.npy m.tflite")
