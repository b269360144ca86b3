#pragma once

#include <memory>
#include <vector>

#include "runtime/dispatch/dispatch.h"
#include "runtime/opencl/buffer.h"
#include "runtime/opencl/event.h"
#include "runtime/opencl/executable.h"

namespace qpulab::opencl {

/// A kernel with all that it needs, as things stood when it was enqueued.
struct Launch {
    std::shared_ptr<Context> context;
    std::shared_ptr<Executable> executable;
    std::shared_ptr<KernelCode> code;
    runtime::Range range;
    std::vector<runtime::Argument> arguments;
    std::vector<std::shared_ptr<Buffer>> buffers;  ///< For each argument; null for most.
};

/// Simulates it on a freshly reset GPU, to which no buffer but its arguments is valid memory. An error among the
/// diagnostics is reported to the context, and fails the command.
[[nodiscard]] Cost run(const Launch& launch);

}  // namespace qpulab::opencl
