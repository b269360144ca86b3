#pragma once

#include <memory>

#include "runtime/opencl/buffer.h"
#include "runtime/opencl/device.h"

namespace qpulab::opencl {

/// What every clEnqueue call does with its queue, its wait list and its event.
class Command {
public:
    /// Throws CL_INVALID_COMMAND_QUEUE, CL_INVALID_EVENT_WAIT_LIST or CL_INVALID_CONTEXT.
    Command(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event)
        : queue_(Queue::find(queue)), event_(event) {
        require((count == 0) == (wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST);
        for (cl_event earlier : std::span(wait_list, count)) {
            wait_list_.push_back(Event::find(earlier, CL_INVALID_EVENT_WAIT_LIST));
            check_context(wait_list_.back()->context);
        }
    }

    void check_context(const std::shared_ptr<Context>& context) const {
        require(context == queue_->context, CL_INVALID_CONTEXT);
    }

    [[nodiscard]] std::shared_ptr<Buffer> buffer(cl_mem handle) const {
        std::shared_ptr<Buffer> found = Buffer::find(handle);
        check_context(found->context);
        return found;
    }

    void submit(cl_command_type type, Work work, cl_bool is_blocking = CL_FALSE) const {
        const auto command = std::make_shared<Event>(queue_, type, std::move(work));
        Scheduler& scheduler = the_device().scheduler;
        scheduler.submit(command, wait_list_);
        if (is_blocking != CL_FALSE)
            require(scheduler.wait_for({command}), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        if (event_ != nullptr) *event_ = Event::publish(command);
    }

private:
    std::shared_ptr<Queue> queue_;
    Events wait_list_;
    cl_event* event_;
};

}  // namespace qpulab::opencl
