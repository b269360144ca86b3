#include <bit>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/buffer.h"
#include "runtime/opencl/device.h"

namespace qpulab::opencl {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_memory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
    require(has_only(flags, allowed) && std::popcount(flags & kernel_access) <= 1 &&
                std::popcount(flags & host_access) <= 1 &&
                ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & host_memory) == CL_MEM_USE_HOST_PTR),
            CL_INVALID_VALUE);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer) {
    auto owner = Context::find(context);
    check_flags(flags, kernel_access | host_access | host_memory);
    require(size != 0 && size <= the_device().largest_buffer(), CL_INVALID_BUFFER_SIZE);
    require((host_pointer != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
            CL_INVALID_HOST_PTR);
    return Buffer::publish(
        std::make_shared<Buffer>(std::move(owner), flags == 0 ? CL_MEM_READ_WRITE : flags, size, host_pointer));
}

/// A sub-buffer may allow less than its parent, and inherits what it does not state.
cl_mem_flags sub_buffer_flags(cl_mem_flags own, cl_mem_flags parents) {
    check_flags(own, kernel_access | host_access);
    const cl_mem_flags kernel_limit = parents & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    const cl_mem_flags host_limit = parents & host_access;
    require(kernel_limit == 0 || has_only(own & kernel_access, kernel_limit), CL_INVALID_VALUE);
    require(host_limit == 0 || has_only(own & host_access, host_limit | CL_MEM_HOST_NO_ACCESS), CL_INVALID_VALUE);
    for (const cl_mem_flags group : {kernel_access, host_access, host_memory}) {
        if ((own & group) == 0) own |= parents & group;
    }
    return own;
}

cl_mem create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* description) {
    const auto parent = Buffer::find(buffer);
    require(parent->parent == nullptr, CL_INVALID_MEM_OBJECT);
    flags = sub_buffer_flags(flags, parent->flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && description != nullptr, CL_INVALID_VALUE);
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
    require(size != 0, CL_INVALID_BUFFER_SIZE);
    require(origin <= parent->size && size <= parent->size - origin, CL_INVALID_VALUE);
    require(origin % Heap::alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return Buffer::publish(std::make_shared<Buffer>(parent, flags, origin, size));
}

void set_destructor_callback(cl_mem handle, decltype(Buffer::Callback::function) function, void* data) {
    const auto buffer = Buffer::find(handle);
    require(function != nullptr, CL_INVALID_VALUE);
    buffer->call_when_destroyed({function, data});
}

Info buffer_info(cl_mem handle, cl_mem_info name) {
    const auto buffer = Buffer::find(handle);
    switch (name) {
        case CL_MEM_TYPE:
            return cl_mem_object_type{CL_MEM_OBJECT_BUFFER};
        case CL_MEM_FLAGS:
            return buffer->flags;
        case CL_MEM_SIZE:
            return buffer->size;
        case CL_MEM_HOST_PTR:
            return buffer->host_pointer;
        case CL_MEM_MAP_COUNT:
            return buffer->map_count();
        case CL_MEM_REFERENCE_COUNT:
            return buffer->references();
        case CL_MEM_CONTEXT:
            return buffer->context->handle();
        case CL_MEM_ASSOCIATED_MEMOBJECT:
            return cl_mem{buffer->parent.get()};
        case CL_MEM_OFFSET:
            return buffer->offset;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_buffer_calls(cl_icd_dispatch& table) {
    table.clCreateBuffer = entry<create_buffer>;
    table.clCreateSubBuffer = entry<create_sub_buffer>;
    table.clRetainMemObject = entry<Buffer::retain>;
    table.clReleaseMemObject = entry<Buffer::release>;
    table.clSetMemObjectDestructorCallback = entry<set_destructor_callback>;
    table.clGetMemObjectInfo = entry<buffer_info>;
}

}  // namespace qpulab::opencl
