#include "compiler/emit/lower.h"

#include <utility>

#include "compiler/emit/bundle.h"
#include "compiler/emit/spill_code.h"
#include "compiler/mir/clean_up.h"
#include "compiler/mir/control_flow.h"
#include "compiler/mir/machine.h"
#include "compiler/mir/ports.h"

namespace qpulab::emit {
namespace {

using namespace mir;

Port special_function_port(Opcode opcode) {
    return static_cast<Port>(static_cast<int>(Port::recip) + static_cast<int>(opcode) -
                             static_cast<int>(Opcode::recip));
}

class BlockLowering {
public:
    explicit BlockLowering(Function& function) : function_(function), spills_(function, operations_) {}

    std::vector<Instruction> run(const Block& block, bool sets_up_spills) && {
        operations_.set_origin(block.instructions.front().origin);
        if (sets_up_spills) spills_.set_up();
        for (rest_ = block.instructions; !rest_.empty();) {
            Instruction instruction = rest_.front();
            rest_ = rest_.subspan(1);
            operations_.set_origin(instruction.origin);
            instruction.flags = {};
            if (instruction.sets_flags) instruction.result = {};
            if (is_lanewise(instruction.opcode)) {
                lower_lanewise(instruction);
            } else if (is_transfer(instruction.opcode)) {
                lower_transfer(instruction.result, instruction.operands[0]);
            } else {
                lower_sequence(instruction);
            }
        }
        return std::move(operations_).take();
    }

private:
    void copy(const Operand& to, const Operand& from) {
        if (to.location != from.location) operations_.move(to, from);
    }

    void write(Port port, const Operand& value) { operations_.move(Operand::of(port), value); }

    void lower_lanewise(Instruction operation) {
        const Operand result = operation.result;
        const Operand kept = operation.kept;
        if (operation.is_plain_move()) {
            copy(result, operation.operands[0]);
            return;
        }
        if (!operation.is_conditional() || kept.location == result.location) {
            operations_.append(operation);
            return;
        }
        if (operation.operands[0].location != result.location && operation.operands[1].location != result.location) {
            operations_.move(result, kept);
            operation.kept = result;
            operations_.append(operation);
            return;
        }
        // An operand is in the result's register, so the operation goes first and the other lanes are put right after.
        const Condition others = opposite(operation.condition);
        operation.make_unconditional();
        if (operation.opcode != Opcode::mov) operations_.append(operation);
        const Operand chosen = operation.opcode == Opcode::mov ? operation.operands[0] : result;
        operations_.append({Opcode::mov, result, {kept}, others, {}, chosen});
    }

    void lower_transfer(const Operand& to, Operand from) {
        if (!to.location.is_slot() && !from.location.is_slot()) {
            copy(to, from);
            return;
        }
        if (from.location.is_slot()) {
            const Operand loaded = to.location.is_slot() ? Operand::fixed(spill_transit) : to;
            spills_.load(loaded, std::exchange(from, loaded));
        }
        if (to.location.is_slot()) {
            spills_.store(to, from);
            next_write_.reset();
        }
    }

    void lower_rotate(Instruction instruction) {
        auto& [source, count] = instruction.operands;
        if (count.is_constant() && count.number % isa::lane_count == 0) {
            instruction.opcode = Opcode::mov;
            count = {};
            lower_lanewise(instruction);
            return;
        }
        // From anywhere else, data would only turn within each quad.
        if (!source.location.is_accumulator() || source.location > scratch) source = operations_.stage(source, scratch);
        count = count.is_constant() ? Operand::constant(count.number % isa::lane_count) : operations_.stage(count, r5);
        lower_lanewise(instruction);
    }

    void lower_vpm_write(const Instruction& instruction) {
        const auto& [setup, data] = instruction.operands;
        if (next_write_ != std::pair(setup, instruction.immediate)) {
            operations_.add(Operand::of(Port::write_setup), setup, instruction.immediate);
        }
        write(Port::vpm, data);
        next_write_ = {setup, instruction.immediate + 1};
    }

    /// How many vectors one setup can deliver, from this one on. It fetches at once, so nothing may change the VPM.
    [[nodiscard]] std::uint32_t count_reads(const Instruction& first) const {
        std::uint32_t count = 1;
        for (const Instruction& next : rest_) {
            if (next.opcode == Opcode::vpm_read) {
                const bool follows = next.operands[0] == first.operands[0] && next.immediate == first.immediate + count;
                if (!follows || ++count == isa::VpmSetup{}.count) break;
            } else if (next.result.location.is_slot() || next.operands[0].location.is_slot() ||
                       (next.has_effect() && !uses_tmu(next.opcode) && !next.uses_stream())) {
                break;
            }
        }
        return count;
    }

    void lower_vpm_read(const Instruction& instruction) {
        if (reads_set_up_ == 0) {
            reads_set_up_ = count_reads(instruction);
            const std::uint32_t more = isa::VpmSetup{.count = reads_set_up_}.encode() - row_setup;
            operations_.add(Operand::of(Port::read_setup), instruction.operands[0], instruction.immediate + more);
        }
        --reads_set_up_;
        copy(instruction.result, Operand::of(Port::vpm));
    }

    void lower_semaphore(Instruction instruction) {
        if (Operand& number = instruction.operands[0]; !number.is_constant()) {
            const Operand offset = Operand::fixed(branch_offset);
            operations_.append(Opcode::mul24, offset, number,
                               Operand::constant(semaphore_entry_words * isa::instruction_bytes));
            number = offset;
        }
        operations_.append(instruction);
    }

    void receive(const Instruction& instruction) {
        operations_.append(
            {.opcode = Opcode::ldtmu, .result = in_r4(instruction.result), .immediate = instruction.immediate});
        copy(instruction.result, in_r4(instruction.result));
    }

    static Operand in_r4(Operand value) {
        value.location = r4;
        return value;
    }

    void lower_sequence(const Instruction& instruction) {
        const Operand& result = instruction.result;
        const auto& [a, b] = instruction.operands;
        switch (instruction.opcode) {
            case Opcode::rotate:
                lower_rotate(instruction);
                break;
            case Opcode::uniform:
                function_.variant.uniforms.push_back(instruction.uniform);
                copy(result, Operand::of(Port::uniform));
                break;
            case Opcode::broadcast:
                operations_.move(result.location == r5 ? result : Operand::fixed(r5), a);
                copy(result, Operand::fixed(r5));
                break;
            case Opcode::recip:
            case Opcode::rsqrt:
            case Opcode::exp2:
            case Opcode::log2:
                write(special_function_port(instruction.opcode), a);
                copy(result, in_r4(result));
                break;
            case Opcode::tmu_load:
                write(tmu_port(instruction.immediate), a);
                receive(instruction);
                break;
            case Opcode::tmu_request:
                write(tmu_port(instruction.immediate), a);
                break;
            case Opcode::tmu_receive:
                receive(instruction);
                break;
            case Opcode::stream_seek:
                write(Port::uniform_address, a);
                break;
            case Opcode::stream_read:
                copy(result, Operand::of(Port::uniform));
                break;
            case Opcode::vpm_read:
                lower_vpm_read(instruction);
                break;
            case Opcode::vpm_write:
                lower_vpm_write(instruction);
                break;
            case Opcode::dma_load:
                write(Port::read_setup, a);
                write(Port::load_address, b);
                break;
            case Opcode::dma_store:
                write(Port::write_setup, a);
                write(Port::store_address, b);
                break;
            case Opcode::dma_load_pitch:
                write(Port::read_setup, a);
                break;
            case Opcode::dma_store_gap:
                write(Port::write_setup, a);
                break;
            case Opcode::wait_load:
                operations_.move({}, Operand::of(Port::load_wait));
                break;
            case Opcode::wait_store:
                operations_.move({}, Operand::of(Port::store_wait));
                break;
            case Opcode::arrive:
                operations_.append(Opcode::bit_or, {}, Operand::of(Port::store_wait),
                                   a == all_ones ? Operand::of(Port::store_wait) : a);
                break;
            case Opcode::mutex_acquire:
                operations_.move({}, Operand::of(Port::mutex));
                break;
            case Opcode::mutex_release:
                write(Port::mutex, zero);
                break;
            case Opcode::semaphore_acquire:
            case Opcode::semaphore_release:
                lower_semaphore(instruction);
                break;
            case Opcode::switch_turn:
                next_write_.reset();
                [[fallthrough]];
            default:
                operations_.append(instruction);
        }
    }

    Function& function_;
    OperationList operations_;
    SpillCode spills_;
    std::span<const Instruction> rest_;  ///< After the one being lowered.
    std::uint32_t reads_set_up_ = 0;
    /// The setup and the row that the VPM's write pointer has stepped to.
    std::optional<std::pair<Operand, std::uint32_t>> next_write_;
};

}  // namespace

void add_missing_jumps(Function& function) {
    const BlockId block_count = function.blocks.size();
    std::vector<BlockId> order;
    for (BlockId id = 0; id < block_count; ++id) {
        order.push_back(id);
        const std::vector<BlockId> successors = function.blocks[id].successors;
        if (successors.size() < 2 || successors[0] == id + 1 || successors[1] == id + 1) continue;
        // A branch backwards is taken most often, so it stays the direct one.
        const std::size_t indirect = successors[1] <= id ? 0 : 1;
        order.push_back(add_block_on_edge(function, id, indirect));
    }
    reorder_blocks(function, order);
}

Changed lower(Function& function, Remarks& /*remarks*/) {
    const bool spills = has_spills(function);
    function.variant.private_bytes = function.array_bytes;
    for (Block& block : function.blocks) {
        block.instructions = BlockLowering(function).run(block, spills && &block == &function.blocks.front());
    }
    if (!spills) function.variant.vpm_rows = function.vpm_rows;
    function.stage = Stage::lowered;
    simplify_control_flow(function);
    add_missing_jumps(function);
    return Changed::yes;
}

}  // namespace qpulab::emit
