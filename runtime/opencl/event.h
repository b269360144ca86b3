#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/opencl/queue.h"

namespace qpulab::opencl {

/// What a command would take on a board, and how it ended.
struct Cost {
    double seconds_to_start = 0;
    double seconds = 0;
    cl_int status = CL_COMPLETE;
};

/// What a command does, on the device's thread.
using Work = std::function<Cost()>;

/// Nanoseconds on the device's clock, which moves only while a command runs.
struct Timestamps {
    cl_ulong queued = 0;
    cl_ulong submitted = 0;
    cl_ulong started = 0;
    cl_ulong ended = 0;
};

/// A command, or a user event. All that changes belongs to the scheduler.
class Event : public Object<Event, _cl_event, CL_INVALID_EVENT> {
public:
    struct Callback {
        cl_int status = CL_COMPLETE;  ///< It is due at this status, or any later one.
        void(CL_CALLBACK* function)(cl_event, cl_int, void*) = nullptr;
        void* data = nullptr;
    };

    explicit Event(std::shared_ptr<Context> owner)
        : context(std::move(owner)), type(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

    Event(const std::shared_ptr<Queue>& owner, cl_command_type command, Work work)
        : context(owner->context), queue(owner), type(command), work_(std::move(work)) {}

    const std::shared_ptr<Context> context;
    const std::shared_ptr<Queue> queue;  ///< A user event has none.
    const cl_command_type type;

private:
    friend class Scheduler;

    struct Follower {
        std::shared_ptr<Event> event;
        bool needs_success = false;  ///< It named this event in its wait list.
    };

    [[nodiscard]] bool has_ended() const { return status_ <= CL_COMPLETE; }

    Work work_;
    cl_int status_ = CL_QUEUED;
    bool is_settled_ = false;  ///< It has ended, and its callbacks have returned.
    bool is_doomed_ = false;   ///< An event of its wait list has failed.
    std::uint64_t number_ = 0;
    std::size_t awaited_ = 0;  ///< How many of the events that it follows have yet to end.
    std::vector<Follower> followers_;
    std::vector<Callback> callbacks_;
    Timestamps times_;
};

using Events = std::vector<std::shared_ptr<Event>>;

}  // namespace qpulab::opencl
