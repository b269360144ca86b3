#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "runtime/opencl/context.h"

namespace qpulab::opencl {

class Event;

class Queue : public Object<Queue, _cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
    static constexpr cl_command_queue_properties supported_properties =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    Queue(std::shared_ptr<Context> owner, cl_command_queue_properties chosen)
        : context(std::move(owner)), properties(chosen) {}

    const std::shared_ptr<Context> context;
    const cl_command_queue_properties properties;

private:
    friend class Scheduler;

    std::map<std::uint64_t, std::shared_ptr<Event>> unsettled_;  ///< In the order they were enqueued.
    std::weak_ptr<Event> barrier_;                               ///< The last command that all later ones follow.
};

}  // namespace qpulab::opencl
