#pragma once

#include <array>
#include <cstdint>

#include "emulator/machine.h"

namespace qpulab::emulator {

/// The V3D's page of registers as the ARM sees it: identity, cache control, the queue of user programs, interrupts
/// and performance counters. Offsets are from the start of the page. An access takes no simulated time: the caller
/// runs the machine in between. Any other register reads as zero and ignores writes.
class V3dRegisters {
public:
    [[nodiscard]] std::uint32_t read(const Machine& machine, std::uint32_t offset) const;
    void write(Machine& machine, std::uint32_t offset, std::uint32_t value);

private:
    struct PerformanceCounter {
        unsigned source = 0;
        std::uint32_t banked = 0;
        std::uint64_t counting_from = 0;
    };

    [[nodiscard]] std::uint32_t count(const Machine& machine, unsigned index) const;
    void write_counter_register(const Machine& machine, std::uint32_t offset, std::uint32_t value);
    void request_program(Machine& machine, Address code);

    Address uniforms_ = 0;
    std::uint32_t uniforms_length_ = 0;
    std::uint32_t requests_ = 0;
    std::uint64_t completed_before_ = 0;
    bool overflow_ = false;
    std::array<std::uint32_t, 2> reservations_{};
    std::uint32_t vpm_base_ = 16;
    std::uint32_t interrupt_enable_ = 0;
    std::uint32_t counter_enable_ = 0;
    std::array<PerformanceCounter, 16> counters_{};
};

}  // namespace qpulab::emulator
