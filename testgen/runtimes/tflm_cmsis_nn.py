"""TFLite Micro, built with CMSIS-NN's kernels in place of some of its own."""

from testgen.runtimes.tflm import Tflm


class TflmCmsisNn(Tflm):
    name = "tflm-cmsis-nn"


RUNTIME = TflmCmsisNn()
