#include "emulator/v3d_registers.h"

#include <algorithm>

namespace qpulab::emulator {
namespace {

/// Reference Guide, section 10.
enum Offset : std::uint16_t {
    ident0 = 0x000,
    ident1 = 0x004,
    l2cactl = 0x020,
    slcactl = 0x024,
    sqrsv0 = 0x410,
    sqrsv1 = 0x414,
    srqpc = 0x430,
    srqua = 0x434,
    srqul = 0x438,
    srqcs = 0x43c,
    vpmbase = 0x504,
    pctrc = 0x670,
    pctre = 0x674,
    pctr0 = 0x680,
    pctr_end = 0x700,
    dbqite = 0xe2c,
    dbqitc = 0xe30,
};

constexpr std::size_t queue_depth = 16;
constexpr unsigned vpm_rows_per_unit = 4;

constexpr bool has_bit(std::uint32_t value, unsigned bit) { return (value >> bit & 1) != 0; }
constexpr bool is_counter(std::uint32_t offset) { return offset >= pctr0 && offset < pctr_end && offset % 4 == 0; }
constexpr bool is_counter_source(std::uint32_t offset) { return offset % 8 == 4; }
constexpr unsigned counter_index(std::uint32_t offset) { return (offset - pctr0) / 8; }

/// Each QPU has four bits, of which the lowest bars user programs.
std::uint32_t barred_qpus(const std::array<std::uint32_t, 2>& reservations) {
    std::uint32_t barred = 0;
    for (unsigned qpu = 0; qpu < qpu_count; ++qpu) barred |= (reservations[qpu / 8] >> qpu % 8 * 4 & 1) << qpu;
    return barred;
}

}  // namespace

std::uint32_t V3dRegisters::read(const Machine& machine, std::uint32_t offset) const {
    if (is_counter(offset)) {
        const unsigned index = counter_index(offset);
        return is_counter_source(offset) ? counters_[index].source : count(machine, index);
    }
    switch (offset) {
        case ident0:
            return 0x02443356;  // "V3D", version 2.
        case ident1:
            return 0xc1102431;  // 12 KiB of VPM, 16 semaphores, 2 TMUs and 4 QPUs in each of 3 slices.
        case l2cactl:
            return 1;
        case sqrsv0:
        case sqrsv1:
            return reservations_[offset == sqrsv0 ? 0 : 1];
        case srqua:
            return uniforms_;
        case srqul:
            return uniforms_length_;
        case srqcs:
            return ((machine.programs_completed() - completed_before_) & 255) << 16 | (requests_ & 255) << 8 |
                   (overflow_ ? 1U << 7 : 0) | std::min(machine.programs_waiting(), queue_depth);
        case vpmbase:
            return vpm_base_;
        case pctre:
            return counter_enable_;
        case dbqite:
            return interrupt_enable_;
        case dbqitc:
            return machine.interrupts();
        default:
            return 0;
    }
}

void V3dRegisters::write(Machine& machine, std::uint32_t offset, std::uint32_t value) {
    switch (offset) {
        case l2cactl:
            machine.clear_caches({.l2c = has_bit(value, 2), .instruction = 0, .uniform = 0, .tmu = {0, 0}});
            break;
        case slcactl:
            machine.clear_caches(
                {.l2c = false, .instruction = value, .uniform = value >> 8, .tmu = {value >> 16, value >> 24}});
            break;
        case sqrsv0:
        case sqrsv1:
            reservations_[offset == sqrsv0 ? 0 : 1] = value;
            machine.reserve_qpus(barred_qpus(reservations_));
            break;
        case srqpc:
            request_program(machine, value);
            break;
        case srqua:
            uniforms_ = value;
            break;
        case srqul:
            uniforms_length_ = value & 0xfff;
            break;
        case srqcs:
            if (has_bit(value, 0)) machine.drop_waiting_programs();
            if (has_bit(value, 7)) overflow_ = false;
            if (has_bit(value, 8)) requests_ = 0;
            if (has_bit(value, 16)) completed_before_ = machine.programs_completed();
            break;
        case vpmbase:
            vpm_base_ = value & 31;
            machine.set_user_vpm_rows(vpm_base_ * vpm_rows_per_unit);
            break;
        case dbqite:
            interrupt_enable_ = value & 0xffff;
            break;
        case dbqitc:
            machine.clear_interrupts(value);
            break;
        default:
            if (offset == pctrc || offset == pctre || is_counter(offset))
                write_counter_register(machine, offset, value);
    }
}

void V3dRegisters::request_program(Machine& machine, Address code) {
    overflow_ = overflow_ || machine.programs_waiting() >= queue_depth;
    if (overflow_) return;
    ++requests_;
    machine.queue(code, uniforms_);
}

/// Counters run only while bit 31 of PCTRE is set, which the guide does not say (vc4asm addendum).
std::uint32_t V3dRegisters::count(const Machine& machine, unsigned index) const {
    const PerformanceCounter& counter = counters_[index];
    if (!has_bit(counter_enable_, 31) || !has_bit(counter_enable_, index)) return counter.banked;
    return counter.banked + static_cast<std::uint32_t>(machine.counter(counter.source) - counter.counting_from);
}

void V3dRegisters::write_counter_register(const Machine& machine, std::uint32_t offset, std::uint32_t value) {
    for (unsigned index = 0; index < counters_.size(); ++index) {
        counters_[index].banked = offset == pctrc && has_bit(value, index) ? 0 : count(machine, index);
    }
    if (offset == pctre) counter_enable_ = value;
    if (is_counter(offset)) {
        PerformanceCounter& counter = counters_[counter_index(offset)];
        if (is_counter_source(offset)) {
            counter.source = value & 31;
        } else {
            counter.banked = value;
        }
    }
    for (PerformanceCounter& counter : counters_) counter.counting_from = machine.counter(counter.source);
}

}  // namespace qpulab::emulator
