// What both of TFLite Micro's adapters need to know of the library that they are linked with.
#ifndef TESTGEN_TFLM_LIBRARY_H_
#define TESTGEN_TFLM_LIBRARY_H_

#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "testgen/operators.h"

namespace {

// Releases differ in which of the two namespaces holds the interpreter.
using namespace tflite;
using namespace tflite::micro;

using Stage = TfLiteStatus (*)(TfLiteContext*, TfLiteNode*);

// TF_LITE_STATIC_MEMORY reorders TfLiteTensor, and a mismatch still links.
inline bool LayoutMatches(const TfLiteTensor* input, size_t bytes) {
  return input != nullptr && input->bytes == bytes && input->allocation_type == kTfLiteArenaRw;
}

const char kLayoutMismatch[] =
#ifdef TF_LITE_STATIC_MEMORY
    "TF_LITE_STATIC_MEMORY is defined here, and the library was built without it. Drop the define";
#else
    "the library was built with TF_LITE_STATIC_MEMORY, which is not defined here. "
    "Add --define TF_LITE_STATIC_MEMORY";
#endif

}  // namespace

#endif  // TESTGEN_TFLM_LIBRARY_H_
