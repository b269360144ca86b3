#include <string_view>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/device.h"

namespace qpulab::opencl {
namespace {

/// Null stands for the only one.
void check_platform(cl_platform_id platform) {
    require(platform == nullptr || platform == the_platform(), CL_INVALID_PLATFORM);
}

void check_list(cl_uint capacity, const void* list, const cl_uint* count) {
    require(list != nullptr ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
}

void get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
    check_list(capacity, static_cast<const void*>(platforms), count);
    give(platforms, the_platform());
    give(count, 1);
}

void get_devices(cl_platform_id platform, cl_device_type types, cl_uint capacity, cl_device_id* devices,
                 cl_uint* count) {
    check_platform(platform);
    check_list(capacity, static_cast<const void*>(devices), count);
    give(count, 0);
    give(devices, device_of_type(types));
    give(count, 1);
}

Info platform_info(cl_platform_id platform, cl_platform_info name) {
    check_platform(platform);
    switch (name) {
        case CL_PLATFORM_PROFILE:
            return "EMBEDDED_PROFILE";
        case CL_PLATFORM_VERSION:
            return "OpenCL 1.2 qpulab " QPULAB_VERSION;
        case CL_PLATFORM_NAME:
        case CL_PLATFORM_VENDOR:
            return "qpulab";
        case CL_PLATFORM_EXTENSIONS:
            return "cl_khr_icd";
        case CL_PLATFORM_ICD_SUFFIX_KHR:
            return "QPULAB";
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

void* CL_API_CALL extension_function(const char* name) {
    const bool is_ours = name != nullptr && std::string_view(name) == "clIcdGetPlatformIDsKHR";
    return is_ours ? reinterpret_cast<void*>(entry<get_platforms>) : nullptr;
}

void* CL_API_CALL platform_extension_function(cl_platform_id platform, const char* name) {
    return platform == the_platform() ? extension_function(name) : nullptr;
}

void unload_compiler() {}

void unload_platform_compiler(cl_platform_id platform) { require(platform == the_platform(), CL_INVALID_PLATFORM); }

}  // namespace

void add_platform_calls(cl_icd_dispatch& table) {
    table.clGetPlatformIDs = entry<get_platforms>;
    table.clGetPlatformInfo = entry<platform_info>;
    table.clGetDeviceIDs = entry<get_devices>;
    table.clGetExtensionFunctionAddress = extension_function;
    table.clGetExtensionFunctionAddressForPlatform = platform_extension_function;
    table.clUnloadCompiler = entry<unload_compiler>;
    table.clUnloadPlatformCompiler = entry<unload_platform_compiler>;
}

}  // namespace qpulab::opencl
