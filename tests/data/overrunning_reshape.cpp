// Takes the place of TFLite Micro's Reshape. The input's first value chooses what it overruns.
#include <string.h>

#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_context.h"

namespace {

const int kBytes = 21;
int by_context, by_micro_context;

void* Init(TfLiteContext* context, const char*, size_t) {
  return context->AllocatePersistentBuffer(context, kBytes);
}

TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode*) {
  context->RequestScratchBufferInArena(context, kBytes, &by_context);
  return tflite::GetMicroContext(context)->RequestScratchBufferInArena(kBytes, &by_micro_context);
}

TfLiteStatus Eval(TfLiteContext* context, TfLiteNode* node) {
  const int8_t* input = tflite::micro::GetEvalInput(context, node, 0)->data.int8;
  void* const buffers[] = {context->GetScratchBuffer(context, by_context),
                           tflite::GetMicroContext(context)->GetScratchBuffer(by_micro_context),
                           node->user_data};
  for (void* buffer : buffers) memset(buffer, 0, kBytes);
  volatile int8_t* past = static_cast<int8_t*>(buffers[input[0] % 3]) + kBytes;
  if (input[0] / 3 == 1) *past = 0;
  if (input[0] / 3 == 2 && *past == 0) memset(buffers[0], 1, 1);
  memcpy(tflite::micro::GetEvalOutput(context, node, 0)->data.int8, input, 2);
  return kTfLiteOk;
}

}  // namespace

namespace tflite {
TFLMRegistration Register_RESHAPE() { return micro::RegisterOp(Init, Prepare, Eval); }
}  // namespace tflite
