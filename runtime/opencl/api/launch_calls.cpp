#include <fmt/core.h>

#include <algorithm>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/api/command.h"
#include "runtime/opencl/kernel.h"
#include "runtime/opencl/launch.h"

namespace qpulab::opencl {
namespace {

isa::Extent read_local_size(const runtime::Range& range, const size_t* local) {
    isa::Extent size{1, 1, 1};
    for (cl_uint d = 0; d < range.dimensions; ++d) {
        require(local[d] != 0 && range.global[d] % local[d] == 0, CL_INVALID_WORK_GROUP_SIZE);
        require(local[d] <= isa::max_group_size, CL_INVALID_WORK_ITEM_SIZE);
        size[d] = local[d];
    }
    return size;
}

runtime::Range read_range(cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local) {
    require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
    require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
    runtime::Range range{.dimensions = dimensions};
    for (cl_uint d = 0; d < dimensions; ++d) {
        require(global[d] != 0 && global[d] <= runtime::max_work_items, CL_INVALID_GLOBAL_WORK_SIZE);
        range.global[d] = global[d];
        if (offset == nullptr) continue;
        require(offset[d] <= UINT32_MAX - global[d], CL_INVALID_GLOBAL_OFFSET);
        range.offset[d] = offset[d];
    }
    require(isa::volume(range.global) <= runtime::max_work_items, CL_INVALID_GLOBAL_WORK_SIZE);
    if (local != nullptr) range.local = read_local_size(range, local);
    return range;
}

void take_arguments(Launch& launch, const Kernel& kernel) {
    for (const auto& [value, buffer] : kernel.arguments()) {
        require(value.has_value(), CL_INVALID_KERNEL_ARGS);
        launch.arguments.push_back(*value);
        launch.buffers.push_back(buffer.lock());
        const auto* place = std::get_if<runtime::BufferArgument>(&*value);
        const bool was_released = place != nullptr && place->size != 0 && launch.buffers.back() == nullptr;
        require(!was_released, CL_INVALID_KERNEL_ARGS);
    }
}

[[noreturn]] void refuse_launch(const Launch& launch, const std::string& kernel, const std::string& reason) {
    launch.context->report(fmt::format("kernel '{}' cannot be launched: {}", kernel, reason));
    throw Error{CL_OUT_OF_RESOURCES};
}

Work launching(const Kernel& kernel, const runtime::Range& range) {
    const isa::Kernel& signature = kernel.interface.signature;
    require(!signature.required_local_size || signature.required_local_size == range.local, CL_INVALID_WORK_GROUP_SIZE);
    require(!range.local || isa::volume(*range.local) <= signature.largest_group, CL_INVALID_WORK_GROUP_SIZE);
    Launch launch{.context = kernel.program->context, .executable = kernel.loan->executable, .range = range};
    take_arguments(launch, kernel);
    if (const std::uint64_t bytes = kernel.local_bytes(); bytes > Device::local_memory_bytes) {
        refuse_launch(
            launch, signature.name,
            fmt::format("it needs {} bytes of local memory, and the device has {}", bytes, Device::local_memory_bytes));
    }
    try {
        launch.code =
            launch.executable->code_for(signature.name, {.local_size = range.local,
                                                         .distinct_buffers = runtime::are_distinct(launch.arguments),
                                                         .range = runtime::guard_for(range)});
    } catch (const std::exception& error) {
        refuse_launch(launch, signature.name, error.what());
    }
    return [launch = std::move(launch)] { return run(launch); };
}

void enqueue_range(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                   const size_t* global, const size_t* local, cl_uint count, const cl_event* wait_list,
                   cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const auto kernel = Kernel::find(handle);
    command.check_context(kernel->program->context);
    command.submit(CL_COMMAND_NDRANGE_KERNEL, launching(*kernel, read_range(dimensions, offset, global, local)));
}

void enqueue_task(cl_command_queue queue, cl_kernel handle, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const auto kernel = Kernel::find(handle);
    command.check_context(kernel->program->context);
    command.submit(CL_COMMAND_TASK, launching(*kernel, {.local = isa::Extent{1, 1, 1}}));
}

}  // namespace

void add_launch_calls(cl_icd_dispatch& table) {
    table.clEnqueueNDRangeKernel = entry<enqueue_range>;
    table.clEnqueueTask = entry<enqueue_task>;
}

}  // namespace qpulab::opencl
