#include "runtime/opencl/heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/dispatch/dispatch.h"
#include "support/error.h"

namespace qpulab::opencl {
namespace {

/// Up to so many buffers lie far apart, so that an overrun of one reaches no other. More would use up the addresses.
constexpr std::size_t most_spaced_buffers = 100;

std::span<std::byte> reserve_pages(std::size_t size) {
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw InputError("there is no address space for the GPU's 1 GiB of memory");
    return {static_cast<std::byte*>(start), size};
}

}  // namespace

Heap::Heap(std::uint64_t capacity, emulator::Address alias)
    : mapping_(reserve_pages(emulator::Memory::capacity)),
      alias_(alias),
      buffers_(mapping_.subspan(buffers_start), buffers_start, alias),
      free_bytes_(capacity) {}

std::optional<emulator::Address> Heap::allocate(std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    if (size > free_bytes_) return std::nullopt;
    try {
        const emulator::Address start = buffers_.regions().size() < most_spaced_buffers
                                            ? runtime::set_aside(buffers_, "buffer", size)
                                            : buffers_.allocate("buffer", size, alignment);
        free_bytes_ -= size;
        return start;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void Heap::release(emulator::Address start, std::uint32_t size) {
    wipe(start, size);
    const std::scoped_lock lock(mutex_);
    buffers_.release(start);
    free_bytes_ += size;
}

void Heap::wipe(emulator::Address start, std::size_t size) const {
    const std::size_t page = getpagesize();
    const std::span all = bytes(start, size);
    const std::size_t head = std::min(size, (page - start % page) % page);
    const std::size_t tail = (size - head) % page;
    std::ranges::fill(all.first(head), std::byte{});
    madvise(all.data() + head, size - head - tail, MADV_DONTNEED);
    std::ranges::fill(all.last(tail), std::byte{});
}

}  // namespace qpulab::opencl
