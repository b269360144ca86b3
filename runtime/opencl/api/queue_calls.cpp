#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/api/command.h"

namespace qpulab::opencl {
namespace {

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties) {
    auto owner = Context::find(context);
    check_device(device);
    require(has_only(properties, Queue::supported_properties), CL_INVALID_VALUE);
    return Queue::publish(std::make_shared<Queue>(std::move(owner), properties));
}

/// This is OpenCL 2.0, but many programs that need nothing else of it call it without asking for the version.
cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list) {
    cl_command_queue_properties properties = 0;
    for (; list != nullptr && list[0] != 0; list += 2) {
        require(list[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE);
        properties = list[1];
    }
    return create_queue(context, device, properties);
}

Info queue_info(cl_command_queue handle, cl_command_queue_info name) {
    const auto queue = Queue::find(handle);
    switch (name) {
        case CL_QUEUE_CONTEXT:
            return queue->context->handle();
        case CL_QUEUE_DEVICE:
            return cl_device_id{&the_device()};
        case CL_QUEUE_REFERENCE_COUNT:
            return queue->references();
        case CL_QUEUE_PROPERTIES:
            return queue->properties;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

/// Every command is submitted as it is enqueued.
void flush_queue(cl_command_queue queue) { (void)Queue::find(queue); }

void finish_queue(cl_command_queue handle) {
    const auto queue = Queue::find(handle);
    the_device().scheduler.finish(*queue);
}

void enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
    Command(queue, count, wait_list, event).submit(CL_COMMAND_MARKER, {});
}

void enqueue_barrier(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
    Command(queue, count, wait_list, event).submit(CL_COMMAND_BARRIER, {});
}

// The three of OpenCL 1.1.

void enqueue_plain_marker(cl_command_queue queue, cl_event* event) {
    const Command command(queue, 0, nullptr, event);
    require(event != nullptr, CL_INVALID_VALUE);
    command.submit(CL_COMMAND_MARKER, {});
}

void enqueue_plain_barrier(cl_command_queue queue) { enqueue_barrier(queue, 0, nullptr, nullptr); }

void enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event* events) {
    (void)Queue::find(queue);
    require(count != 0 && events != nullptr, CL_INVALID_VALUE);
    for (cl_event event : std::span(events, count)) (void)Event::find(event);
    enqueue_barrier(queue, count, events, nullptr);
}

}  // namespace

void add_queue_calls(cl_icd_dispatch& table) {
    table.clCreateCommandQueue = entry<create_queue>;
    table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
    table.clRetainCommandQueue = entry<Queue::retain>;
    table.clReleaseCommandQueue = entry<Queue::release>;
    table.clGetCommandQueueInfo = entry<queue_info>;
    table.clFlush = entry<flush_queue>;
    table.clFinish = entry<finish_queue>;
    table.clEnqueueMarkerWithWaitList = entry<enqueue_marker>;
    table.clEnqueueBarrierWithWaitList = entry<enqueue_barrier>;
    table.clEnqueueMarker = entry<enqueue_plain_marker>;
    table.clEnqueueBarrier = entry<enqueue_plain_barrier>;
    table.clEnqueueWaitForEvents = entry<enqueue_wait>;
}

}  // namespace qpulab::opencl
