#pragma once

#include <functional>
#include <future>
#include <type_traits>
#include <utility>

namespace qpulab::compiler {

void run_on_deep_stack(const std::function<void()>& work);

/// Gives what `work` returns or throws. Clang and LLVM recurse as deep as the source nests, and the caller may be any
/// thread of a host program, with however small a stack.
template <typename Work>
auto on_deep_stack(Work work) {
    std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
    run_on_deep_stack(std::ref(task));
    return task.get_future().get();
}

}  // namespace qpulab::compiler
