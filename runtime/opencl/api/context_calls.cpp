#include <set>
#include <span>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/context.h"
#include "runtime/opencl/device.h"

namespace qpulab::opencl {
namespace {

std::vector<cl_context_properties> read_context_properties(const cl_context_properties* list) {
    if (list == nullptr) return {};
    std::set<cl_context_properties> seen;
    const cl_context_properties* next = list;
    for (; next[0] != 0; next += 2) {
        require(seen.insert(next[0]).second, CL_INVALID_PROPERTY);
        if (next[0] == CL_CONTEXT_PLATFORM) {
            require(next[1] == reinterpret_cast<cl_context_properties>(the_platform()), CL_INVALID_PLATFORM);
        } else {
            require(next[0] == CL_CONTEXT_INTEROP_USER_SYNC && (next[1] == CL_TRUE || next[1] == CL_FALSE),
                    CL_INVALID_PROPERTY);
        }
    }
    return {list, next + 1};
}

std::shared_ptr<Context> new_context(const cl_context_properties* properties, Context::Listener listener, void* data) {
    require(listener != nullptr || data == nullptr, CL_INVALID_VALUE);
    return std::make_shared<Context>(read_context_properties(properties), listener, data);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Context::Listener listener, void* data) {
    const auto context = new_context(properties, listener, data);
    require(count != 0 && devices != nullptr, CL_INVALID_VALUE);
    for (cl_device_id device : std::span(devices, count)) check_device(device);
    return Context::publish(context);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type types,
                                    Context::Listener listener, void* data) {
    const auto context = new_context(properties, listener, data);
    (void)device_of_type(types);
    return Context::publish(context);
}

Info context_info(cl_context handle, cl_context_info name) {
    const auto context = Context::find(handle);
    switch (name) {
        case CL_CONTEXT_REFERENCE_COUNT:
            return context->references();
        case CL_CONTEXT_NUM_DEVICES:
            return cl_uint{1};
        case CL_CONTEXT_DEVICES:
            return cl_device_id{&the_device()};
        case CL_CONTEXT_PROPERTIES:
            return context->properties;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_context_calls(cl_icd_dispatch& table) {
    table.clCreateContext = entry<create_context>;
    table.clCreateContextFromType = entry<create_context_from_type>;
    table.clRetainContext = entry<Context::retain>;
    table.clReleaseContext = entry<Context::release>;
    table.clGetContextInfo = entry<context_info>;
}

}  // namespace qpulab::opencl
