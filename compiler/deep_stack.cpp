#include "compiler/deep_stack.h"

#include <llvm/Support/thread.h>

namespace qpulab::compiler {

void run_on_deep_stack(const std::function<void()>& work) {
    // Enough for a sum of as many terms as a kernel may have operations. Only the pages that are used take memory.
    const std::optional<unsigned> stack_bytes = 512U << 20;
    llvm::thread(stack_bytes, work).join();
}

}  // namespace qpulab::compiler
