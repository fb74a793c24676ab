// The RAM that is left for cases. Buffers are taken from its top, and any heap from its bottom.
#ifndef TESTGEN_BARE_POOL_H_
#define TESTGEN_BARE_POOL_H_

#include <stddef.h>

namespace testgen {

// The old end of the heap, or null if there is no room.
void* GrowHeap(ptrdiff_t bytes);

}  // namespace testgen

#endif  // TESTGEN_BARE_POOL_H_
