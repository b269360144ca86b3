#include <span>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/device.h"

namespace qpulab::opencl {
namespace {

cl_event create_user_event(cl_context context) {
    return Event::publish(std::make_shared<Event>(Context::find(context)));
}

void set_user_event_status(cl_event handle, cl_int status) {
    const auto event = Event::find(handle);
    require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    the_device().scheduler.end_user_event(event, status);
}

void wait_for_events(cl_uint count, const cl_event* handles) {
    require(count != 0 && handles != nullptr, CL_INVALID_VALUE);
    Events events;
    for (cl_event handle : std::span(handles, count)) {
        events.push_back(Event::find(handle));
        require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT);
    }
    require(the_device().scheduler.wait_for(events), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void set_event_callback(cl_event handle, cl_int status, decltype(Event::Callback::function) function, void* data) {
    const auto event = Event::find(handle);
    require(function != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    the_device().scheduler.add_callback(*event, {status, function, data});
}

Info event_info(cl_event handle, cl_event_info name) {
    const auto event = Event::find(handle);
    switch (name) {
        case CL_EVENT_COMMAND_QUEUE:
            return cl_command_queue{event->queue.get()};
        case CL_EVENT_CONTEXT:
            return event->context->handle();
        case CL_EVENT_COMMAND_TYPE:
            return event->type;
        case CL_EVENT_COMMAND_EXECUTION_STATUS:
            return the_device().scheduler.status_of(*event);
        case CL_EVENT_REFERENCE_COUNT:
            return event->references();
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

Info profiling_info(cl_event handle, cl_profiling_info name) {
    const auto event = Event::find(handle);
    const Scheduler& scheduler = the_device().scheduler;
    require(event->queue != nullptr && (event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0 &&
                scheduler.status_of(*event) == CL_COMPLETE,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    const Timestamps times = scheduler.times_of(*event);
    switch (name) {
        case CL_PROFILING_COMMAND_QUEUED:
            return times.queued;
        case CL_PROFILING_COMMAND_SUBMIT:
            return times.submitted;
        case CL_PROFILING_COMMAND_START:
            return times.started;
        case CL_PROFILING_COMMAND_END:
            return times.ended;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_event_calls(cl_icd_dispatch& table) {
    table.clCreateUserEvent = entry<create_user_event>;
    table.clSetUserEventStatus = entry<set_user_event_status>;
    table.clWaitForEvents = entry<wait_for_events>;
    table.clSetEventCallback = entry<set_event_callback>;
    table.clRetainEvent = entry<Event::retain>;
    table.clReleaseEvent = entry<Event::release>;
    table.clGetEventInfo = entry<event_info>;
    table.clGetEventProfilingInfo = entry<profiling_info>;
}

}  // namespace qpulab::opencl
