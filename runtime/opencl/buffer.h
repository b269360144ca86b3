#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "emulator/types.h"
#include "runtime/opencl/context.h"

namespace qpulab::opencl {

/// A buffer or a sub-buffer. With CL_MEM_USE_HOST_PTR its contents live in the host's memory, and are copied to the
/// GPU's and back around each launch.
class Buffer : public Object<Buffer, _cl_mem, CL_INVALID_MEM_OBJECT> {
public:
    struct Callback {
        void(CL_CALLBACK* function)(cl_mem, void*) = nullptr;
        void* data = nullptr;
    };

    /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
    Buffer(std::shared_ptr<Context> owner, cl_mem_flags chosen, std::size_t bytes, void* host_memory);
    Buffer(const std::shared_ptr<Buffer>& whole, cl_mem_flags chosen, std::size_t start, std::size_t bytes);
    ~Buffer();

    [[nodiscard]] std::span<std::byte> contents() const;

    void copy_to_gpu() const;
    void copy_from_gpu() const;

    [[nodiscard]] void* map(std::size_t start, std::size_t bytes);
    /// Returns how many bytes were mapped. Throws CL_INVALID_VALUE unless map() gave this pointer.
    std::size_t unmap(void* pointer);
    [[nodiscard]] cl_uint map_count() const;

    void call_when_destroyed(const Callback& callback);

    const std::shared_ptr<Context> context;
    const std::shared_ptr<Buffer> parent;
    const cl_mem_flags flags;
    const std::size_t offset = 0;  ///< In the parent.
    const std::size_t size;
    std::byte* const host_pointer;  ///< Only with CL_MEM_USE_HOST_PTR.
    const emulator::Address address;

private:
    mutable std::mutex mutex_;
    std::multimap<void*, std::size_t> mappings_;
    std::vector<Callback> callbacks_;
};

}  // namespace qpulab::opencl
