#include "compiler/back_end.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "compiler/emit/emit.h"
#include "compiler/emit/hazards.h"
#include "compiler/emit/lower.h"
#include "compiler/mir/verify.h"
#include "compiler/pass_selection.h"
#include "compiler/passes/build_ssa.h"
#include "compiler/passes/fill_delay_slots.h"
#include "compiler/passes/fuse_moves.h"
#include "compiler/passes/hoist_invariants.h"
#include "compiler/passes/merge_constants.h"
#include "compiler/passes/pair_alus.h"
#include "compiler/passes/place_flags.h"
#include "compiler/passes/predicate.h"
#include "compiler/passes/reuse_values.h"
#include "compiler/passes/schedule.h"
#include "compiler/regalloc/allocate.h"
#include "compiler/regalloc/checker.h"
#include "compiler/regalloc/coalesce.h"
#include "compiler/regalloc/spill.h"

namespace qpulab::compiler {
namespace {

using mir::Stage;

constexpr PassDescription required(std::string_view name, std::string_view summary) { return {name, summary}; }

constexpr PassDescription from_level(int level, std::string_view name, std::string_view summary) {
    return {name, summary, true, level};
}

constexpr std::array pipeline{
    MachinePass{required("build-ssa", "Puts machine IR into SSA form"), Stage::variables, passes::build_ssa},
    MachinePass{from_level(1, "reuse-values", "Computes each value once, and settles constant conditions"), Stage::ssa,
                passes::reuse_values},
    MachinePass{from_level(1, "hoist-invariants", "Moves work out of loops, that over tiles included"), Stage::ssa,
                passes::hoist_invariants},
    MachinePass{from_level(1, "predicate", "Makes an operation conditional instead of choosing its result"), Stage::ssa,
                passes::predicate},
    MachinePass{required("place-flags", "Sets the one set of flags again wherever a use needs it"), Stage::ssa,
                passes::place_flags},
    MachinePass{from_level(2, "schedule", "Sends TMU requests early, and alternates work for the two ALUs"), Stage::ssa,
                passes::schedule},
    MachinePass{from_level(1, "merge-constants", "Loads each constant once, where a register is free to hold it"),
                Stage::ssa, passes::merge_constants},
    MachinePass{required("spill", "Recomputes or stores values until the rest fit the registers"), Stage::ssa,
                regalloc::spill},
    MachinePass{from_level(1, "coalesce", "Gives one register to values that copies would join"), Stage::ssa,
                regalloc::coalesce},
    MachinePass{required("allocate", "Chooses an accumulator, file A or file B for each value"), Stage::ssa,
                regalloc::allocate},
    MachinePass{required("lower", "Expands sequences, and fits operands to the read ports"), Stage::allocated,
                emit::lower},
    MachinePass{from_level(1, "fuse-moves", "Writes ports and sets flags without a move"), Stage::lowered,
                passes::fuse_moves},
    MachinePass{from_level(2, "pair-alus", "Issues an operation on each ALU in one instruction"), Stage::lowered,
                passes::pair_alus},
    MachinePass{required("pad-hazards", "Inserts the nops that the chip's missing interlocks call for"), Stage::lowered,
                emit::pad_hazards},
    MachinePass{from_level(1, "fill-delay-slots", "Puts work in the three slots after a branch"), Stage::lowered,
                passes::fill_delay_slots},
};

const MachinePass* position_of(std::string_view name) {
    return std::ranges::find(pipeline, name, [](const MachinePass& pass) { return pass.description.name; });
}

void require_valid(const mir::Function& function, std::string_view after) {
    if (const auto fault = mir::verify(function)) {
        throw std::logic_error(
            fmt::format("after {}, kernel '{}', b{}: {}", after, function.kernel.name, fault->block, fault->message));
    }
}

void run_passes(std::span<const MachinePass> passes, mir::Function& function, const Options& options) {
    for (const MachinePass& pass : passes) {
        if (pass.stage != function.stage || !is_on(pass.description, options)) continue;
        mir::Remarks remarks;
        pass.run(function, remarks);
        if (options.verify_each) require_valid(function, pass.description.name);
    }
}

}  // namespace

std::span<const MachinePass> machine_passes() { return pipeline; }

void optimise_machine_ir(mir::Function& function, const Options& options) {
    if (options.verify_each) require_valid(function, "select");
    run_passes({pipeline.begin(), position_of("spill")}, function, options);
}

isa::Variant generate_code(mir::Function function, const Options& options) {
    const std::optional<mir::Function> original = options.verify_each ? std::optional(function) : std::nullopt;
    run_passes({position_of("spill"), position_of("lower")}, function, options);
    if (const auto fault = original ? regalloc::check_allocation(*original, function) : std::nullopt) {
        throw std::logic_error(fmt::format("kernel '{}' is wrongly allocated: {}", function.kernel.name, *fault));
    }
    run_passes({position_of("lower"), pipeline.end()}, function, options);
    return emit::emit(function);
}

}  // namespace qpulab::compiler
