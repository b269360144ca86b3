#include "runtime/opencl/device.h"

#include <cstdio>
#include <string>

#include "runtime/memory_costs.h"
#include "support/error.h"

namespace qpulab::opencl {

Device::Device(Settings chosen) : settings(std::move(chosen)), heap(settings.memory_bytes, board().alias) {}

Cost Device::cost_of_sharing(std::uint64_t bytes) const {
    return {.seconds = runtime::cache_maintenance_seconds(board(), bytes)};
}

Cost Device::cost_of_transfer(std::uint64_t bytes, std::uint64_t traffic) const {
    Cost cost = cost_of_sharing(bytes);
    cost.seconds += static_cast<double>(traffic) / (runtime::bytes_per_sdram_clock * board().sdram_mhz * 1e6);
    return cost;
}

cl_platform_id the_platform() {
    static _cl_platform_id platform;
    return &platform;
}

Device* available_device() {
    // Never destroyed: a kernel may still be running when the host program exits.
    static Device* const device = []() -> Device* {
        try {
            return new Device(read_settings());
        } catch (const InputError& error) {
            tell_user(error.what());
            return nullptr;
        }
    }();
    return device;
}

void check_device(cl_device_id device) {
    require(device != nullptr && device == available_device(), CL_INVALID_DEVICE);
}

cl_device_id device_of_type(cl_device_type types) {
    constexpr cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
    constexpr cl_device_type known = ours | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    require(types == CL_DEVICE_TYPE_ALL || (types != 0 && has_only(types, known)), CL_INVALID_DEVICE_TYPE);
    require((types & ours) != 0 && available_device() != nullptr, CL_DEVICE_NOT_FOUND);
    return available_device();
}

void tell_user(std::string_view message) {
    const std::string line = "qpulab: " + std::string(message) + (message.ends_with('\n') ? "" : "\n");
    std::fputs(line.c_str(), stderr);
}

}  // namespace qpulab::opencl
