#pragma once

// Khronos's declarations, what a handle points to, and how a call fails.

// The device has OpenCL 1.2, but the loader's table has a place for every later call too.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <string_view>

namespace qpulab::opencl {

[[nodiscard]] const cl_icd_dispatch& dispatch_table();

/// The loader finds the table in the first word of every handle.
struct Dispatchable {
    const cl_icd_dispatch* dispatch = &dispatch_table();
};

/// Ends an API call with this code.
struct Error {
    cl_int code;
};

inline void require(bool condition, cl_int code) {
    if (!condition) throw Error{code};
}

[[nodiscard]] constexpr bool has_only(cl_bitfield flags, cl_bitfield allowed) { return (flags & ~allowed) == 0; }

/// Writes a message to standard error, under the project's name.
void tell_user(std::string_view message);

}  // namespace qpulab::opencl

struct _cl_platform_id : qpulab::opencl::Dispatchable {};
struct _cl_device_id : qpulab::opencl::Dispatchable {};
struct _cl_context : qpulab::opencl::Dispatchable {};
struct _cl_command_queue : qpulab::opencl::Dispatchable {};
struct _cl_mem : qpulab::opencl::Dispatchable {};
struct _cl_program : qpulab::opencl::Dispatchable {};
struct _cl_kernel : qpulab::opencl::Dispatchable {};
struct _cl_event : qpulab::opencl::Dispatchable {};
