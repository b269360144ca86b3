#include "emulator/operation.h"

#include "emulator/datapath.h"
#include "isa/accesses.h"

namespace qpulab::emulator {
namespace {

using isa::File;
using isa::Instruction;
using isa::Signal;

/// A read's side effect depends on its address alone, whether or not an ALU uses the value.
std::uint32_t uses_of_read(File port, std::uint8_t address) {
    switch (address) {
        case isa::raddr::unif:
            return use::uniform;
        case isa::raddr::vpm:
            return use::vpm_read;
        case isa::raddr::vr_busy:
            return use::busy_flag;
        case isa::raddr::vr_wait:
            return port == File::a ? use::load_wait : use::store_wait;
        case isa::raddr::mutex:
            return use::mutex;
        default:
            return 0;
    }
}

std::uint32_t uses_of_reads(const Instruction& instruction) {
    if (instruction.is_semaphore()) return use::semaphore;
    if (!instruction.is_alu()) return 0;
    std::uint32_t uses = uses_of_read(File::a, instruction.raddr_a);
    if (!instruction.has_small_immediate()) uses |= uses_of_read(File::b, instruction.raddr_b);
    if (isa::loads_tmu(instruction)) uses |= use::tmu_load;
    if (instruction.ends_program()) uses |= use::end;
    return uses;
}

/// These two change only the QPU's own state.
bool is_private(const UnitWrite& write) {
    return write.address == isa::waddr::tmu_noswap || (write.address == isa::waddr::vw_setup && write.file == File::b);
}

Flaw flaw_of_signal(Signal signal) {
    switch (signal) {
        case Signal::bkpt:
            return {"a breakpoint was reached; a word of zeros is one, so this may not be code",
                    DiagnosticKind::breakpoint, Severity::error, true};
        case Signal::thrsw:
        case Signal::lthrsw:
            return {"only a fragment shader can switch threads", DiagnosticKind::unsupported};
        case Signal::loadcv:
        case Signal::loadc:
        case Signal::ldcend:
        case Signal::loadam:
            return {"a user program cannot read the tile buffer", DiagnosticKind::unsupported};
        default:
            return {};
    }
}

Flaw flaw_of_write(const Instruction& instruction, const UnitWrite& write) {
    if (isa::waddr::is_tile_buffer(write.address)) {
        return {"a user program cannot write to the tile buffer", DiagnosticKind::unsupported};
    }
    const bool packs_byte = instruction.pack >= isa::Pack::byte_a && instruction.pack <= isa::Pack::byte_d;
    if (instruction.pm && packs_byte && write.value == Slot::mul_output) {
        return {"an I/O register cannot take a single byte"};
    }
    if (write.address == isa::waddr::unif_addr && write.file == File::b) {
        return {"what unif_addr does in space B is disputed; it is taken to be the same as in space A",
                DiagnosticKind::hazard, Severity::warning};
    }
    return {};
}

Flaw flaw_of(const Operation& operation) {
    const Instruction& instruction = operation.instruction;
    if (const auto reserved = isa::undefined_encoding(instruction)) {
        return {*reserved, DiagnosticKind::illegal_instruction, Severity::error, true};
    }
    if (const Flaw flaw = flaw_of_signal(instruction.signal); flaw.message != nullptr) return flaw;
    for (unsigned index = 0; index < operation.unit_write_count; ++index) {
        if (const Flaw flaw = flaw_of_write(instruction, operation.unit_writes[index]); flaw.message != nullptr) {
            return flaw;
        }
    }
    if (!instruction.is_alu()) return {};
    if (instruction.raddr_a == isa::raddr::vary ||
        (instruction.raddr_b == isa::raddr::vary && !instruction.has_small_immediate())) {
        return {"a user program has no varyings", DiagnosticKind::unsupported};
    }
    if ((operation.uses & use::busy_flag) != 0) {
        return {"vr_busy and vw_busy are reported not to follow the DMA on a real chip; read vr_wait or vw_wait",
                DiagnosticKind::hazard, Severity::warning};
    }
    return {};
}

}  // namespace

Operation::Operation(std::uint64_t word)
    : instruction(isa::decode(word)), uses(uses_of_reads(instruction)), footprint(instruction) {
    is_shared = (uses & (use::vpm_read | use::mutex | use::semaphore)) != 0;
    const auto note_write = [&](bool is_active, File file, const auto& alu, Slot value) {
        if (!(is_active || instruction.is_branch()) || write_target(file, alu.waddr) != Slot::none) return;
        const UnitWrite write{alu.waddr, file, value, instruction.is_branch() ? isa::Condition::always : alu.condition};
        unit_writes[unit_write_count++] = write;
        uses |= use::unit_write;
        if (write.address == isa::waddr::vpm && (uses & use::vpm_read) != 0) uses |= use::vpm_copy;
        is_shared = is_shared || !is_private(write);
    };
    note_write(add_is_active(instruction), instruction.add_file(), instruction.add, Slot::add_output);
    note_write(mul_is_active(instruction), instruction.mul_file(), instruction.mul, Slot::mul_output);
    flaw = flaw_of(*this);
    if (flaw.message != nullptr) uses |= use::flaw;
}

void Operation::condemn(DiagnosticKind kind, const char* message) {
    flaw = {message, kind, Severity::error, true};
    uses |= use::flaw;
}

}  // namespace qpulab::emulator
