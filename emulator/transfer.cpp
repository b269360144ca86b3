#include "emulator/transfer.h"

#include <fmt/core.h>

#include "emulator/memory_system.h"

namespace qpulab::emulator {
namespace {

constexpr std::uint32_t undefined_width = 1;

const char* noun(Direction direction) { return direction == Direction::read ? "load" : "store"; }

}  // namespace

Transfer::Transfer(const isa::VdrSetup& setup, isa::VdrPitch pitch, Address address)
    : direction_(Direction::read),
      address_(address),
      pitch_(setup.pitch_code == 0 ? pitch.bytes : 8U << setup.pitch_code),
      rows_(setup.rows),
      row_bytes_(setup.row_length * setup.width.bytes()),
      width_(setup.width),
      y_(setup.y),
      x_(setup.x),
      vertical_(setup.vertical),
      vpm_pitch_(setup.vpm_pitch) {}

Transfer::Transfer(const isa::VdwSetup& setup, isa::VdwStride stride, Address address)
    : direction_(Direction::write),
      address_(address),
      pitch_(setup.depth * setup.width.bytes() + stride.gap),
      rows_(setup.units),
      row_bytes_(setup.depth * setup.width.bytes()),
      width_(setup.width),
      y_(setup.y),
      x_(setup.x),
      vertical_(!setup.horizontal) {
    if (setup.laned) flaw_ = "sets LANED, which must be 0";
    if (setup.width.mode == undefined_width) flaw_ = "has a MODEW of 1, which is not defined";
    if (stride.block_mode && row_bytes_ > sizeof(Lanes)) flaw_ = "sets BLOCKMODE with rows longer than the VPM's";
}

VpmRun Transfer::words(unsigned row) const {
    if (direction_ == Direction::write) {
        const unsigned words = (width_.part() * width_.bytes() + row_bytes_ + 3) / 4;
        if (!vertical_) return {y_ + row, x_, false, words};
        return {y_ + (x_ + row) / lane_count * lane_count, (x_ + row) % lane_count, true, words};
    }
    // A narrow load counts rows in halves or quarters, each of which holds 16 elements.
    const unsigned part_bits = 2 - width_.bytes() / 2;
    const unsigned position = (y_ << part_bits) + width_.part() + row * vpm_pitch_;
    const unsigned skipped = (position & ((1U << part_bits) - 1)) * (lane_count >> part_bits);
    const unsigned y = position >> part_bits;
    const unsigned words = (row_bytes_ + 3) / 4;
    return vertical_ ? VpmRun{y + skipped, x_, true, words} : VpmRun{y, x_ + skipped, false, words};
}

void Transfer::move_row(unsigned row, Vpm& vpm, Memory& memory) const {
    const Address aligned = address(row) & ~(width_.bytes() - 1);
    const VpmRun run = words(row);
    if (width_.bytes() == 4 && run.lies_in_row()) {
        const auto words = vpm.words_in_row(run);
        if (direction_ == Direction::write) {
            memory.write(aligned, std::as_bytes(words));
        } else if (run.row(0) < vpm.user_rows) {
            memory.read(aligned, std::as_writable_bytes(words));
        }
        return;
    }
    std::array<std::byte, most_row_bytes> buffer;
    const std::span bytes(buffer.data(), row_bytes_);
    if (direction_ == Direction::read) {
        memory.read(aligned, bytes);
        vpm.write_bytes(run, bytes);
    } else {
        vpm.read_bytes(run, width_.part() * width_.bytes(), bytes);
        memory.write(aligned, bytes);
    }
}

bool Transfer::crosses_vpm_edge() const {
    const VpmRun last = words(rows_ - 1);
    if (!vertical_) return last.y >= vpm_rows || last.x + last.words > lane_count;
    const bool leaves_block = direction_ == Direction::write && x_ + rows_ > lane_count;
    return leaves_block || last.words > lane_count || last.y + last.words > vpm_rows;
}

void Transfer::check(const Site& site, MemorySystem& system, DiagnosticLog& log) const {
    if (flaw_ != nullptr) log.report(site, {}, [&] { return fmt::format("the DMA store {}", flaw_); });
    if (((address_ | (rows_ > 1 ? pitch_ : 0)) & (width_.bytes() - 1)) != 0) {
        log.report(site, {}, [&] {
            return fmt::format("the DMA {} at {} has a row that is not aligned to its {}-byte elements",
                               noun(direction_), system.memory.describe(address_), width_.bytes());
        });
    }
    if (crosses_vpm_edge()) {
        log.report(site, {Severity::warning}, [&] {
            return fmt::format("the DMA {} runs past an edge of the VPM, where what the chip does is not well known",
                               noun(direction_));
        });
    }
    if (!system.is_in_one_region(address_, std::uint64_t{pitch_} * (rows_ - 1) + row_bytes_))
        check_bounds(site, system, log);
}

void Transfer::check_bounds(const Site& site, MemorySystem& system, DiagnosticLog& log) const {
    const Memory& memory = system.memory;
    // A load may take the whole of an element that a buffer ends in.
    const unsigned unit = direction_ == Direction::read ? width_.bytes() : 1;
    for (unsigned row = 0; row < rows_; ++row) {
        if (system.is_in_one_region(address(row), row_bytes_)) continue;
        for (unsigned offset = 0; offset < row_bytes_; offset += unit) {
            if (memory.region_at(address(row) + offset, unit) != nullptr) continue;
            log.report(site, {Severity::error, DiagnosticKind::out_of_bounds}, [&] {
                return fmt::format("the DMA {} reaches {}, outside every buffer", noun(direction_),
                                   memory.describe(address(row) + offset));
            });
            return;
        }
    }
}

}  // namespace qpulab::emulator
