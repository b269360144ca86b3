#include "compiler/select/deferred_atomics.h"

#include <fmt/core.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "compiler/frontend/frontend.h"

namespace qpulab::select {
namespace {

using namespace mir;

constexpr std::uint32_t most_table_rows = 16;

/// The operation, if an event is an update that could be made at any time.
std::optional<AtomicOperation> blind_update(const MemoryEvent& event) {
    const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(event.instruction);
    if (atomic == nullptr || !atomic->use_empty()) return std::nullopt;
    const AtomicOperation operation(atomic->getOperation());
    return operation.can_combine() ? std::optional(operation) : std::nullopt;
}

class DeferralPlanner {
public:
    DeferralPlanner(const KernelFacts& facts, bool has_rows, Remarks& remarks)
        : facts_(facts), has_rows_(has_rows), remarks_(remarks) {}

    std::vector<DeferredAtomics> run() && {
        for (const MemoryEvent& event : facts_.events()) {
            const std::optional<AtomicOperation> operation = blind_update(event);
            if (operation && event.footprint.address_space == frontend::global_space &&
                event.footprint.objects.size() == 1) {
                consider(event, {*operation, llvm::dyn_cast<llvm::Argument>(event.footprint.objects.front())});
            }
        }
        return std::move(plans_);
    }

private:
    /// The bytes from the start of its buffer at which an access can begin.
    [[nodiscard]] llvm::ConstantRange offsets_of(const MemoryEvent& event) const {
        llvm::ScalarEvolution& evolution = facts_.evolution;
        const llvm::SCEV* address = evolution.getSCEV(accessed_pointer(*event.instruction));
        const auto* base = llvm::dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(address));
        if (base == nullptr || !llvm::isa<llvm::Argument>(base->getValue())) return llvm::ConstantRange::getFull(32);
        return evolution.getUnsignedRange(evolution.removePointerBase(address));
    }

    /// An access that could tell when the update was made.
    [[nodiscard]] const MemoryEvent* find_observer(const MemoryEvent& event, const llvm::ConstantRange& offsets) const {
        const auto observes = [&](const MemoryEvent& other) {
            if (!other.footprint.may_share_object(event.footprint) || blind_update(other) == blind_update(event))
                return false;
            const llvm::ConstantRange word(llvm::APInt(32, 0), llvm::APInt(32, 4));
            return other.footprint.objects != event.footprint.objects ||
                   !offsets.add(word).intersectWith(offsets_of(other)).isEmptySet();
        };
        const auto found = llvm::find_if(facts_.events(), observes);
        return found == facts_.events().end() ? nullptr : &*found;
    }

    void consider(const MemoryEvent& event, DeferredAtomics plan) {
        if (plan.buffer == nullptr) return;
        const auto refuse = [&](const std::string& reason) {
            remarks_.add(facts_.origin_of(event), "not deferred: " + reason);
        };
        const llvm::ConstantRange offsets = offsets_of(event);
        if (const MemoryEvent* observer = find_observer(event, offsets)) {
            refuse(fmt::format("line {} may touch the same word", facts_.origin_of(*observer).line.line));
            return;
        }
        if (offsets.isSingleElement()) {
            plan.offset = offsets.getLower().getZExtValue();
        } else if (const std::string_view obstacle = plan_table(event, offsets, plan); !obstacle.empty()) {
            refuse(std::string(obstacle));
            return;
        }
        if (DeferredAtomics* joined = join(plan)) {
            joined->members.push_back(event.instruction);
            remarks_.add(facts_.origin_of(event),
                         plan.table_rows == 0 ? "each QPU updates memory once, at its end"
                                              : fmt::format("each QPU keeps its own totals for the first {} words",
                                                            plan.table_rows * isa::lane_count));
        } else {
            refuse("other updates have the registers or the VPM rows");
        }
    }

    std::string_view plan_table(const MemoryEvent& event, const llvm::ConstantRange& offsets,
                                DeferredAtomics& plan) const {
        // A large table leaves room for a third of the QPUs, which is a loss if they have much else to do.
        constexpr double most_work_for_each_update = 400;
        if (event.shape.has_known_stride()) return "its lanes are already combined";
        if (!has_rows_) return "a work-group may need all the QPUs, and the VPM has no room for their tables";
        const std::uint64_t rows = offsets.getUnsignedMax().getZExtValue() / isa::vpm_row_bytes + 1;
        plan.table_rows = std::min<std::uint64_t>(rows, most_table_rows);
        plan.may_miss_table = rows > most_table_rows;
        const bool costs_qpus = plan.table_rows >= isa::vpm_rows_per_program;
        if (costs_qpus && facts_.work_in(facts_.order.loop_of(event.place)) > most_work_for_each_update)
            return "the kernel gains more from all 12 QPUs than from tables in the VPM";
        return {};
    }

    DeferredAtomics* join(const DeferredAtomics& plan) {
        constexpr std::size_t most_plans = 8;
        for (DeferredAtomics& other : plans_) {
            const bool both_have_tables = plan.table_rows != 0 && other.table_rows != 0;
            if (other.buffer == plan.buffer && other.operation == plan.operation &&
                (both_have_tables || (other.table_rows == plan.table_rows && other.offset == plan.offset))) {
                other.table_rows = std::max(other.table_rows, plan.table_rows);
                other.may_miss_table |= plan.may_miss_table;
                return &other;
            }
            if (both_have_tables) return nullptr;
        }
        return plans_.size() == most_plans ? nullptr : &plans_.emplace_back(plan);
    }

    const KernelFacts& facts_;
    bool has_rows_;
    Remarks& remarks_;
    std::vector<DeferredAtomics> plans_;
};

}  // namespace

std::vector<DeferredAtomics> choose_deferred_atomics(const KernelFacts& facts, bool has_rows, Remarks& remarks) {
    return DeferralPlanner(facts, has_rows, remarks).run();
}

PartialTotals::PartialTotals(Builder& builder, const DeferredAtomics& plan, const VpmRows& rows)
    : builder_(builder), plan_(plan), rows_(rows) {
    if (plan.table_rows == 0) {
        by_lane_ = builder.new_variable(plan.operation.identity());
    } else {
        rows.write(std::vector(plan.table_rows, plan.operation.identity()));
    }
}

Operand PartialTotals::buffer_address() {
    return builder_.uniform({isa::UniformKind::argument, plan_.buffer->getArgNo()});
}

Operand PartialTotals::add(Operand address, Operand operand, const LaneMask& mask) {
    const AtomicOperation& operation = plan_.operation;
    if (plan_.table_rows == 0) {
        builder_.assign(by_lane_, operation.apply(builder_, by_lane_, operation.only_active(builder_, operand, mask)));
        return zero;
    }
    const Operand words = builder_.shr(builder_.sub(address, buffer_address()), 2);
    const Test is_in_table = Test::below(words, Operand::constant(plan_.table_rows * isa::lane_count));
    const Operand taken = plan_.may_miss_table ? builder_.select(is_in_table, mask.lanes, zero) : mask.lanes;
    builder_.if_any(Test::is_set(plan_.may_miss_table ? taken : all_ones), [&] {
        add_to_table(builder_.compute(Opcode::bit_or, words, builder_.compute(Opcode::bit_not, taken)), operand);
    });
    return builder_.compute(Opcode::bit_xor, mask.lanes, taken);
}

/// Takes one lane after another. A lane whose word is negative changes nothing.
void PartialTotals::add_to_table(Operand words, Operand operands) {
    constexpr std::uint32_t lanes_in_a_pass = 8;
    const Operand setups = rows_.row_setup(builder_.shr(builder_.compute(Opcode::max, words, zero), 4));
    const Operand columns = builder_.bit_and(words, 0x80000000 | (isa::lane_count - 1));
    std::array values{builder_.new_variable(setups), builder_.new_variable(columns),
                      operands.is_constant() ? operands : builder_.new_variable(operands)};
    const Operand lanes_left = builder_.new_variable(Operand::constant(isa::lane_count));
    builder_.do_while([&] {
        for (std::uint32_t lane = 0; lane < lanes_in_a_pass; ++lane) {
            const Operand setup = move_to_lane_0(builder_, values[0], Operand::constant(lane));
            const Operand row = builder_.compute(Opcode::vpm_read, setup);
            const Operand column = read_lane(builder_, values[1], Operand::constant(lane));
            const Operand changed =
                plan_.operation.apply(builder_, row, read_lane(builder_, values[2], Operand::constant(lane)));
            builder_.perform(Opcode::vpm_write, setup,
                             builder_.select(Test::equal(builder_.lane(), column), changed, row));
        }
        for (const Operand& value : values) {
            if (!value.is_constant())
                builder_.assign(value, move_to_lane_0(builder_, value, Operand::constant(lanes_in_a_pass)));
        }
        builder_.assign(lanes_left, builder_.sub(lanes_left, Operand::constant(lanes_in_a_pass)));
        return Test::is_set(lanes_left);
    });
}

// Words that are still the identity are left alone: they may be beyond the end of the buffer.
void PartialTotals::finish() {
    const AtomicOperation& operation = plan_.operation;
    const auto update = [&](const Access& access, Operand totals, const LaneMask& mask) {
        builder_.if_any(!Test::equal(totals, operation.identity()), [&] {
            MemoryAccess(builder_, mask, rows_).update_together(access, mask, [&](Operand old) {
                return operation.apply(builder_, old, totals);
            });
        });
    };
    if (plan_.table_rows == 0) {
        update({builder_.add(buffer_address(), plan_.offset)}, operation.total(builder_, by_lane_),
               first_lanes(builder_, 1));
        return;
    }
    const Operand row = builder_.new_variable(zero);
    builder_.do_while([&] {
        const Operand totals = builder_.compute(Opcode::vpm_read, rows_.row_setup(row));
        const Operand offsets = builder_.shl(builder_.add(builder_.shl(row, 4), builder_.lane()), 2);
        update({builder_.add(buffer_address(), offsets), Shape::affine(4)}, totals,
               {builder_.select(Test::equal(totals, operation.identity()), zero, all_ones)});
        builder_.assign(row, builder_.add(row, 1));
        return Test::below(row, Operand::constant(plan_.table_rows));
    });
}

}  // namespace qpulab::select
