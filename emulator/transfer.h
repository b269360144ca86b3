#pragma once

#include "emulator/diagnostic_log.h"
#include "emulator/memory.h"
#include "emulator/system_bus.h"
#include "emulator/vpm.h"
#include "isa/setup_words.h"

namespace qpulab::emulator {

class MemorySystem;

/// What one DMA moves, from the setup words as they stood when its address was written.
class Transfer {
public:
    static constexpr unsigned most_row_bytes = 128 * 4;

    /// Memory to VPM.
    Transfer(const isa::VdrSetup& setup, isa::VdrPitch pitch, Address address);
    /// VPM to memory.
    Transfer(const isa::VdwSetup& setup, isa::VdwStride stride, Address address);

    [[nodiscard]] Direction direction() const { return direction_; }
    /// Rows are those of memory.
    [[nodiscard]] unsigned rows() const { return rows_; }
    [[nodiscard]] unsigned row_bytes() const { return row_bytes_; }
    [[nodiscard]] Address address(unsigned row) const { return address_ + row * pitch_; }
    [[nodiscard]] VpmRun words(unsigned row) const;

    void move_row(unsigned row, Vpm& vpm, Memory& memory) const;

    /// Reports a shape that has no dependable result, and memory outside every region.
    void check(const Site& site, MemorySystem& system, DiagnosticLog& log) const;

private:
    [[nodiscard]] bool crosses_vpm_edge() const;
    void check_bounds(const Site& site, MemorySystem& system, DiagnosticLog& log) const;

    Direction direction_;
    Address address_;
    std::uint32_t pitch_;
    unsigned rows_;
    unsigned row_bytes_;
    isa::DmaWidth width_;
    unsigned y_;
    unsigned x_;
    bool vertical_;
    unsigned vpm_pitch_ = 1;
    const char* flaw_ = nullptr;
};

}  // namespace qpulab::emulator
