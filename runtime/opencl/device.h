#pragma once

#include <cstdint>

#include "runtime/opencl/cl.h"
#include "runtime/opencl/heap.h"
#include "runtime/opencl/scheduler.h"
#include "runtime/opencl/settings.h"

namespace qpulab::opencl {

/// The one simulated GPU, which all contexts share.
struct Device : _cl_device_id {
    /// For each work-group.
    static constexpr std::uint64_t local_memory_bytes = 64U << 10;

    explicit Device(Settings chosen);

    [[nodiscard]] const emulator::Board& board() const { return settings.simulation.board; }
    [[nodiscard]] std::uint64_t largest_buffer() const { return settings.memory_bytes / 2; }

    /// For the ARM to make its caches agree with memory over so many bytes.
    [[nodiscard]] Cost cost_of_sharing(std::uint64_t bytes) const;
    /// The same, and to move `traffic` bytes to or from the SDRAM.
    [[nodiscard]] Cost cost_of_transfer(std::uint64_t bytes, std::uint64_t traffic) const;

    const Settings settings;
    Heap heap;
    Scheduler scheduler;
};

[[nodiscard]] cl_platform_id the_platform();

/// Null if the environment's settings cannot be used; the first call says why.
[[nodiscard]] Device* available_device();

/// For where a context shows that there is one.
[[nodiscard]] inline Device& the_device() { return *available_device(); }

/// Throws CL_INVALID_DEVICE for any other handle than ours.
void check_device(cl_device_id device);

/// The device, if it is of one of these types. Throws CL_INVALID_DEVICE_TYPE or CL_DEVICE_NOT_FOUND.
[[nodiscard]] cl_device_id device_of_type(cl_device_type types);

}  // namespace qpulab::opencl
