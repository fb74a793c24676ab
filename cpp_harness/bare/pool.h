// The RAM that is left for cases. Buffers are taken from its top, and any heap from its bottom.
#ifndef TESTGEN_BARE_POOL_H_
#define TESTGEN_BARE_POOL_H_

#include <stddef.h>
#include <stdint.h>

namespace testgen {

// The old end of the heap, or null if there is no room.
void* GrowHeap(ptrdiff_t bytes);

// Where the next buffer would end.
uintptr_t PoolTop();

}  // namespace testgen

#endif  // TESTGEN_BARE_POOL_H_
