// The dispatch table, and the three functions that lead the loader to it.

#include <exception>
#include <new>
#include <string>

#include "runtime/opencl/api/calls.h"

namespace qpulab::opencl {

const cl_icd_dispatch& dispatch_table() {
    static const cl_icd_dispatch table = [] {
        cl_icd_dispatch calls{};
        for (const auto add : {add_buffer_calls, add_build_calls, add_context_calls, add_device_calls, add_event_calls,
                               add_kernel_calls, add_launch_calls, add_platform_calls, add_program_calls,
                               add_queue_calls, add_refused_calls, add_transfer_calls}) {
            add(calls);
        }
        return calls;
    }();
    return table;
}

cl_int code_of_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return error.code;
    } catch (const std::bad_alloc&) {
        return CL_OUT_OF_HOST_MEMORY;
    } catch (const std::exception& error) {
        tell_user(error.what());
        return CL_OUT_OF_RESOURCES;
    }
}

}  // namespace qpulab::opencl

using qpulab::opencl::dispatch_table;

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
    return dispatch_table().clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
    return dispatch_table().clGetPlatformInfo(platform, param_name, param_value_size, param_value,
                                              param_value_size_ret);
}

void* clGetExtensionFunctionAddress(const char* func_name) {
    return dispatch_table().clGetExtensionFunctionAddress(func_name);
}
