#include "runtime/opencl/buffer.h"

#include <cstring>

#include "runtime/opencl/device.h"

namespace qpulab::opencl {
namespace {

emulator::Address allocate_buffer(std::size_t size) {
    const auto address = the_device().heap.allocate(size);
    require(address.has_value(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return *address;
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Context> owner, cl_mem_flags chosen, std::size_t bytes, void* host_memory)
    : context(std::move(owner)),
      flags(chosen),
      size(bytes),
      host_pointer((flags & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<std::byte*>(host_memory) : nullptr),
      address(allocate_buffer(size)) {
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::memcpy(contents().data(), host_memory, size);
}

Buffer::Buffer(const std::shared_ptr<Buffer>& whole, cl_mem_flags chosen, std::size_t start, std::size_t bytes)
    : context(whole->context),
      parent(whole),
      flags(chosen),
      offset(start),
      size(bytes),
      host_pointer(whole->host_pointer == nullptr ? nullptr : whole->host_pointer + start),
      address(whole->address + start) {}

Buffer::~Buffer() {
    for (; !callbacks_.empty(); callbacks_.pop_back()) callbacks_.back().function(handle(), callbacks_.back().data);
    if (parent == nullptr) the_device().heap.release(address, size);
}

std::span<std::byte> Buffer::contents() const {
    return host_pointer != nullptr ? std::span(host_pointer, size) : the_device().heap.bytes(address, size);
}

void Buffer::copy_to_gpu() const {
    if (host_pointer != nullptr) std::memcpy(the_device().heap.bytes(address, size).data(), host_pointer, size);
}

void Buffer::copy_from_gpu() const {
    if (host_pointer == nullptr || (flags & CL_MEM_READ_ONLY) != 0) return;
    // What a kernel only reads may be in memory that the host cannot write.
    const std::byte* on_gpu = the_device().heap.bytes(address, size).data();
    if (std::memcmp(host_pointer, on_gpu, size) != 0) std::memcpy(host_pointer, on_gpu, size);
}

void* Buffer::map(std::size_t start, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    return mappings_.emplace(&contents()[start], bytes)->first;
}

std::size_t Buffer::unmap(void* pointer) {
    const std::scoped_lock lock(mutex_);
    const auto found = mappings_.find(pointer);
    require(found != mappings_.end(), CL_INVALID_VALUE);
    return mappings_.extract(found).mapped();
}

cl_uint Buffer::map_count() const {
    const std::scoped_lock lock(mutex_);
    return mappings_.size();
}

void Buffer::call_when_destroyed(const Callback& callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.push_back(callback);
}

}  // namespace qpulab::opencl
