#include "compiler/emit/spill_code.h"

#include <algorithm>

#include "compiler/mir/machine.h"

namespace qpulab::emit {

using namespace mir;

namespace {

constexpr Operand first_row_setup = Operand::fixed(spill_setup);

}  // namespace

void SpillCode::set_up() {
    const auto read_uniform = [&](isa::UniformKind kind, Location into) {
        function_.variant.uniforms.push_back({kind});
        return operations_.stage(Operand::of(Port::uniform), into);
    };
    read_uniform(isa::UniformKind::private_address, spill_address);
    operations_.add(first_row_setup, read_uniform(isa::UniformKind::vpm_row, scratch), row_setup);
}

void SpillCode::store(const Operand& slot, const Operand& value) {
    const auto [kind, index] = storage_of(function_, slot.location);
    const bool is_in_vpm = kind == isa::Storage::Kind::vpm_row;
    if (!is_in_vpm) operations_.move({}, Operand::of(Port::store_wait));
    operations_.add(Operand::of(Port::write_setup), first_row_setup, is_in_vpm ? index : spill_transit_row(function_));
    Instruction& write = operations_.move(Operand::of(Port::vpm), value);
    if (is_in_vpm) {
        write.slot = slot;
        return;
    }
    transfer(Port::write_setup, isa::VdwSetup{}.encode(), isa::VdwSetup::y_shift, Port::store_address, index).slot =
        slot;
    function_.variant.private_bytes = std::max(function_.variant.private_bytes, index + vector_bytes);
}

void SpillCode::load(const Operand& result, const Operand& slot) {
    const auto [kind, index] = storage_of(function_, slot.location);
    const bool is_in_vpm = kind == isa::Storage::Kind::vpm_row;
    if (!is_in_vpm) {
        operations_.move({}, Operand::of(Port::store_wait));
        transfer(Port::read_setup, isa::VdrSetup{}.encode(), isa::VdrSetup::y_shift, Port::load_address, index);
        operations_.move({}, Operand::of(Port::load_wait));
        function_.variant.private_bytes = std::max(function_.variant.private_bytes, index + vector_bytes);
    }
    operations_.add(Operand::of(Port::read_setup), first_row_setup, is_in_vpm ? index : spill_transit_row(function_));
    operations_.move(result, Operand::of(Port::vpm)).slot = slot;
}

Instruction& SpillCode::transfer(Port setup_port, std::uint32_t setup, int row_shift, Port address_port,
                                 std::uint32_t offset) {
    const Operand shifted = Operand::fixed(scratch);
    operations_.append(Opcode::shl, shifted, first_row_setup, Operand::constant(row_shift));
    operations_.add(Operand::of(setup_port), shifted,
                    setup + ((spill_transit_row(function_) - row_setup) << row_shift));
    return operations_.add(Operand::of(address_port), Operand::fixed(spill_address), offset);
}

}  // namespace qpulab::emit
