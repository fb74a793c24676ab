"""Operator: what each one declares, and what every one can then do.

docs/adding-an-operator.md goes through it with an example.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from testgen.errors import InputError, UnsupportedError
from testgen.limits import shape_text
from testgen.model import assembly
from testgen.model.builtin import Builtin, TfliteOperator
from testgen.model.case import Case
from testgen.model.output_scale import AS_INPUT, CALIBRATED, OutputScale
from testgen.model.parameters import Declared, Parameter
from testgen.model.ports import (
    INPUT,
    OUTPUT,
    Port,
    PortKind,
    Shapes,
    by_name,
    each_named,
    named_sizes,
)
from testgen.model.prepared import fields_of, has_multiplier
from testgen.model.settings import Setting
from testgen.model.tensor import Tensors
from testgen.quant.arrays import Array
from testgen.quant.bounds import Bounds
from testgen.quant.multiplier import Multiplier, OneMultiplier
from testgen.quant.rounding import Rounding


class _NoParams(NamedTuple):
    pass


@dataclass(frozen=True)
class Operator(Declared):
    """An operation with its settings. Subclasses are frozen dataclasses.

    Settings take what their options take: `stride=2`, `stride=(2, 1)` or `stride="2x1"`.

    The methods that an operator defines take an argument for each port, in order: a list for a
    variadic port, and None for an absent one. Those that give a result for each written port
    return a tuple of them, if there are several.
    """

    name: ClassVar[str]
    dtypes: ClassVar[tuple[str, ...]] = ("int8", "int16", "float32")
    plain_integers: ClassVar[tuple[str, ...]] = ("int32", "int64")
    """Those of its dtypes that have no scale."""
    ports: ClassVar[tuple[Port, ...]] = (INPUT, OUTPUT)
    builtins: ClassVar[tuple[Builtin, ...]] = ()
    bias_widths: ClassVar[tuple[int, ...]] = ()
    """For 16x8, the usual one first."""
    signed_zeros: ClassVar[bool] = False
    """Whether it defines the sign of a float32 result of zero. Only special cases compare that."""
    may_scale_in_float64: ClassVar[bool] = False
    """Whether it has that rounding rule too."""
    extended_dtypes: ClassVar[tuple[str, ...]] = ()
    """Those that only an extended suite has. `Family.is_extended` says why."""
    in_float16: ClassVar[Literal["sums", "products", "averages"] | None] = None
    """The most that it computes, if it has float16 cases. See cases/float16.py."""
    Params: ClassVar[Any] = _NoParams
    """The NamedTuple that `prepare` gives. See model/prepared.py."""
    real: ClassVar[Callable[..., Any]]
    """The result for arrays of floats or plain integers, before any clamp.

    If kernels may round it otherwise, it is an Inexact. Only a conversion has no such method.
    """

    # These follow from the declarations.
    settings: ClassVar[tuple[Parameter, ...]] = ()
    """The dataclass's fields."""
    ways: ClassVar[Mapping[str, Setting]] = {}
    """How each setting travels."""
    params: ClassVar[tuple[Parameter, ...]] = ()
    """What a kernel is told: the manifest's `params`, and the fields of the C struct."""
    read_ports: ClassVar[tuple[Port, ...]] = (INPUT,)
    written_ports: ClassVar[tuple[Port, ...]] = (OUTPUT,)
    has_state: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.settings, cls.ways = cls.parameters, cls.notes
        told = [cls.ways[each.name].fields for each in cls.settings]
        pairs = zip(cls.settings, told, strict=True)
        own = [field for each, fields in pairs for field in ((each,) if fields is None else fields)]
        cls.params = (*own, *fields_of(cls.Params))
        cls.read_ports = tuple(port for port in cls.ports if not port.is_written)
        cls.written_ports = tuple(port for port in cls.ports if port.is_written)
        cls.has_state = any(port.kind is PortKind.STATE for port in cls.ports)

    def __post_init__(self) -> None:
        super().__post_init__()
        for way in self.ways.values():
            way.check(self)

    # What an operator defines, as far as the defaults do not suit it.

    @property
    def output_scale(self) -> OutputScale:
        return CALIBRATED

    def output_shape(self, *shapes: Any, **named: Any) -> Any:
        """From the shapes that it reads. Refuses those that do not fit together."""
        return shapes[0]

    def prepare(self, *tensors: Any, **named: Any) -> Any:
        """Its Params, from the scales of what it reads and writes.

        Params that are OneMultiplier need none: they follow from `factor`.
        """
        if self.Params is not OneMultiplier:
            return None
        return OneMultiplier(Multiplier.of(self.factor(by_name(self.ports, tensors))))

    def evaluate(self, *arguments: Any, **named: Any) -> Any:
        """The output's codes before any clamp, from its Params, tensors and rounding rule.

        An operator that only moves or picks values needs none: `real` serves for its codes too.
        """
        inputs = arguments[1 : 1 + len(self.read_ports)]
        return assembly.moved_codes(self, inputs)

    def depth(self, shapes: Shapes) -> int:
        """Roughly how many multiplications one output takes."""
        return 1

    def dtypes_of(self, port: Port, tensors: Tensors) -> tuple[str, ...]:
        """What this port may have beside the tensors before it, the usual one first."""
        first = next(iter(tensors.values())).dtype
        if isinstance(port.dtypes, Mapping):
            return port.dtypes[first]
        return port.dtypes or (first,)

    def dtype_of(self, case: Case) -> str:
        """As `--dtype` names the case's number format."""
        has_int4 = any(tensor.bits == 4 for tensor in case.tensors.values())
        return "int4" if has_int4 else case.input.dtype

    def usual_rounding(self, tensors: Tensors) -> Rounding | None:
        """TensorFlow Lite's rule for these tensors. None where nothing is scaled."""
        keeps_codes = assembly.is_plain(self, tensors) or self.output_scale is AS_INPUT
        return Rounding.DOUBLE if has_multiplier(self.Params) and not keeps_codes else None

    def accumulators(self, case: Case) -> Array:
        """What its `output` multiplier is applied to. Faults in the scaling start from these."""
        return case.input.centred

    def factor(self, tensors: Tensors) -> Array:
        """From accumulators to output codes."""
        factor: Array = tensors["input"].scale.astype(np.float64) / tensors["output"].scale
        return factor

    def params_along(self, case: Case, axis: int, positions: Array) -> dict[str, Any]:
        """Those that change when a shrinker keeps just these positions along an axis."""
        return {}

    def with_legal_values(self, inputs: Tensors) -> Tensors:
        """With indices that fit and values in its domain, if a shrinker or chance chose them."""
        return inputs

    def remarks(self, case: Case) -> list[str]:
        """What a description should say beyond shapes and settings."""
        return [f"no {p.name}" for p in self.ports if p.optional and p.name not in case.tensors]

    # What follows from that.

    @classmethod
    def configured(cls, options: Mapping[str, Any]) -> Self:
        """With whichever of its settings are among these options."""
        return cls(**{setting.name: options.get(setting.name) for setting in cls.settings})

    @classmethod
    def from_params(cls, params: Mapping[str, Any], tensors: Tensors) -> Self:
        """The operator of a stored case. Refuses params and tensors that do not fit together."""
        operator = cls.restored(params, tensors)
        assembly.check_stored(operator, params, tensors)
        return operator

    @classmethod
    def restored(cls, params: Mapping[str, Any], tensors: Tensors) -> Self:
        """The same, for a case that is known to be sound."""
        return cls(**{n: way.restored(n, params, tensors) for n, way in cls.ways.items()})

    def use_ports(self, *changed: Port) -> None:
        """For `__post_init__`, if a setting changes some axes, or makes an input a constant."""
        new = {port.name: port for port in changed}
        for group in ("ports", "read_ports", "written_ports"):
            ports = tuple(new.get(port.name, port) for port in getattr(self, group))
            object.__setattr__(self, group, ports)

    def sizes(self, shapes: Shapes) -> dict[str, int]:
        """Behind the names of its ports' axes. A setting of the same name settles one."""
        settings = {name.replace("_", " "): value for name, value in vars(self).items()}
        return named_sizes(self.ports, shapes, settings)

    def case(self, name: str, *tensors: Any, **options: Any) -> Case:
        """A case with its expected output, from a Tensor for each port that it reads.

        They may be given by the ports' names too. The other options are those of `assemble`.
        """
        if len(tensors) > len(self.read_ports):
            raise InputError(f"{self.name} takes {len(self.read_ports)} tensors at most.")
        inputs: dict[str, Any] = {}
        for index, port in enumerate(self.read_ports):
            given = tensors[index] if index < len(tensors) else options.pop(port.name, None)
            inputs |= port.named(given)
        return self.assemble(name, inputs, **options)

    def assemble(self, name: str, tensors: Tensors, **options: Any) -> Case:
        """A case from its inputs by name. `assembly.assemble` describes the options."""
        return assembly.assemble(self, name, tensors, **options)

    def rebuilt(self, case: Case, tensors: Tensors) -> Case:
        """The case with these tensors in place of its own, and the same output scale."""
        return assembly.reassembled(self, case, tensors)

    def compute(self, case: Case) -> Array:
        """The right output for the case's inputs, params and rounding rule."""
        return self.results(case)[case.output_name]

    def results(self, case: Case) -> dict[str, Array]:
        """The same for every tensor that the kernel writes."""
        return assembly.results(case)[0]

    def describe(self, case: Case) -> str:
        """The case's shapes and settings, in one line."""
        operands = [
            shape_text(case.tensors[name].shape) or "a scalar"
            for name, port in each_named(self.read_ports, case.tensors)
            if not port.scale_of
        ]
        has_weights = any(port.kind is PortKind.CONSTANT for port in self.ports)
        outputs = (case.tensors[name].shape for name in self.ports[-1].names_in(case.tensors))
        results = " and ".join(shape_text(shape) or "a scalar" for shape in outputs)
        shapes = f"{case.dtype} {(' * ' if has_weights else ' and ').join(operands)} -> {results}"
        settings = (self.ways[each.name].words(each, case) for each in self.settings)
        return ", ".join(filter(None, [shapes, *settings, *self.remarks(case)]))

    def bounds(self, case: Case) -> Bounds:
        """What its output must keep to, besides the case's tolerance."""
        return assembly.bounds(case)

    def operations(self, case: Case) -> int:
        """Roughly how many multiplications a kernel needs. Timeouts grow with it."""
        values = sum(math.prod(tensor.shape) for tensor in case.outputs.values())
        return values * self.depth(case.shapes)

    def for_oracle(self, case: Case) -> tuple[Case, list[str]]:
        """A case with the same result before its clamp that frameworks take, and how it differs."""
        changes: list[str] = []
        for way in self.ways.values():
            if (plain := way.for_oracle(case)) is not case:
                case, changes = plain, [*changes, way.stand_in]
        return case, changes

    def tflite(self, case: Case) -> TfliteOperator:
        """Raises UnsupportedError, with the reason, if no .tflite model means this case."""
        return self.builtin.node(case)

    @property
    def builtin(self) -> Builtin:
        for each in self.builtins:
            if each.implies.items() <= vars(self).items():
                return each
        raise UnsupportedError(f"no {self.name}; use reference")
