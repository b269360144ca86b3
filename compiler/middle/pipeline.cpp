#include "compiler/middle/pipeline.h"

#include <fmt/core.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "compiler/middle/inline.h"
#include "compiler/middle/lane_costs.h"
#include "compiler/middle/legal_ir.h"
#include "compiler/middle/llvm_passes.h"
#include "compiler/middle/passes.h"
#include "compiler/middle/short_products.h"
#include "compiler/middle/spin_loops.h"
#include "compiler/middle/target_costs.h"
#include "compiler/middle/tidy.h"
#include "compiler/middle/work_items.h"
#include "compiler/pass_descriptions.h"
#include "isa/range_guard.h"

namespace qpulab::middle {
namespace {

/// One kernel on its way through a stage.
struct Job {
    llvm::Function& kernel;
    isa::Guard guard;
    isa::Tiling tiling = isa::Tiling::none;
    std::uint32_t lanes_per_item = 1;
    Remark remark;  ///< For the pass that is running.
};

/// Runs LLVM's passes, if it lists any, and then its own function, if it has one.
struct Pass {
    compiler::PassDescription description;
    std::string_view llvm_passes;
    void (*run)(Job&) = nullptr;
};

using namespace compiler::on_llvm_ir;

// Unless told otherwise, InstCombine ends the process when one round leaves it more to do.
#define COMBINE "instcombine<no-verify-fixpoint>"
#define HOIST "loop-mssa(licm<allowspeculation>)"

constexpr compiler::PassDescription inline_pass = required("inline", "Inlines every call, built-ins included");

constexpr std::array optimising_passes{
    Pass{required("promote-variables", "Keeps variables, and arrays with constant indices, out of memory"),
         "lower-expect,lower-constant-intrinsics,sroa<modify-cfg>",
         [](Job& job) {
             if (copy_changed_structs(job.kernel)) run_llvm_passes(job.kernel, "sroa<modify-cfg>");
         }},
    Pass{required("prepare-locks", "Keeps every try for a spin lock in its loop, and makes its release atomic"), "",
         [](Job& job) { prepare_spin_loops(job.kernel); }},
    Pass{from_level(1, "simplify", "Folds constants, shares common expressions and simplifies branches"),
         "simplifycfg,early-cse<memssa>," COMBINE ",correlated-propagation,simplifycfg,reassociate"},
    Pass{from_level(1, "simplify-loops", "Rotates loops, hoists what does not change, and simplifies counters"),
         "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-rotate,licm<allowspeculation>),simplifycfg," COMBINE
         ",loop(indvars,loop-deletion)"},
    Pass{from_level(2, "fit-unrolling", "Unrolls only as far as the instruction cache allows, where no count is given"),
         "", [](Job& job) { fit_unrolling(job.kernel, job.remark); }},
    Pass{from_level(1, "unroll-loops", "Obeys #pragma unroll, and unrolls short loops and those over private arrays"),
         "loop(loop-unroll-full),sroa<modify-cfg>,early-cse,loop-unroll<O2>,sroa<modify-cfg>," COMBINE ",simplifycfg"},
    Pass{from_level(2, "remove-redundancy", "Removes repeated loads and computations, and dead stores"),
         "gvn,sccp,bdce," COMBINE ",correlated-propagation,dse,sroa<modify-cfg>," HOIST ",adce"},
    Pass{from_level(1, "form-selects", "Turns short branches into selects, and merges what both sides do"),
         "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts;bonus-inst-threshold=4>," COMBINE},
};

constexpr compiler::PassDescription limit_variants_pass =
    from_level(1, "limit-variants", "Gives a huge kernel only the variants that it needs, to save compiling time");
constexpr compiler::PassDescription assume_range_pass =
    from_level(1, "assume-range", "Makes a variant for ranges like the launch's: no offset, small ids, no idle lanes");
constexpr compiler::PassDescription choose_lanes_pass = from_level(
    1, "choose-lanes", "Fills the lanes along x, along y or with a vector's components, whichever costs least");

constexpr std::array legalising_passes{
    Pass{required("lower-work-items", "Maps work-items to lanes, and reads ids and arguments from uniforms"), "",
         [](Job& job) {
             lower_work_items(job.kernel, job.tiling, job.guard);
             lower_arguments(job.kernel, job.guard.distinct_buffers);
         }},
    Pass{required("spread-vectors", "Where a QPU runs one work-item, puts the components of its vectors in the lanes"),
         "",
         [](Job& job) {
             if (job.tiling == isa::Tiling::items) job.lanes_per_item = spread_vectors(job.kernel, job.remark);
         }},
    Pass{required("scalarise", "Splits vectors into their components"), "", [](Job& job) { scalarise(job.kernel); }},
    Pass{from_level(1, "specialise", "Simplifies again, knowing the local size and which buffers are distinct"),
         "early-cse<memssa>," COMBINE ",loop(indvars),simplifycfg," HOIST ",gvn,dse,adce"},
    Pass{required("expand-copies", "Turns copies of structs and arrays into loads and stores"), "",
         [](Job& job) {
             copy_changed_structs(job.kernel);
             expand_block_copies(job.kernel);
         }},
    Pass{from_level(1, "select-from-arrays", "Keeps small private arrays in registers, and indexes them by selects"),
         "",
         [](Job& job) {
             if (access_chosen_variables(job.kernel))
                 run_llvm_passes(job.kernel, "adce,sroa<modify-cfg>,early-cse," COMBINE);
             if (select_from_arrays(job.kernel, job.remark))
                 run_llvm_passes(job.kernel, "adce,sroa<modify-cfg>,early-cse," COMBINE);
         }},
    Pass{from_level(1, "if-convert", "Runs short sides of a branch in all lanes, loads included, and joins tests"), "",
         [](Job& job) {
             if (convert_branches(job.kernel, Joins::within_loops, job.remark))
                 run_llvm_passes(job.kernel, "early-cse,instsimplify");
         }},
    Pass{from_level(2, "pair-rows", "Runs two rows of a stencil at once, so that they share their loads"), "",
         [](Job& job) {
             if (job.tiling == isa::Tiling::rows && pair_rows(job.kernel, job.guard.range, job.remark))
                 job.tiling = isa::Tiling::row_pairs;
         }},
    Pass{from_level(2, "overlap-loads", "Unrolls short loops of loads, so that more lookups are in flight"),
         "loop-simplify", [](Job& job) { overlap_loads(job.kernel); }},
    Pass{from_level(2, "step-pointers", "Steps addresses through loops instead of multiplying"), "loop-simplify",
         [](Job& job) { step_pointers(job.kernel); }},
    Pass{from_level(2, "unroll-uneven", "Overlaps the lookups of loops that lanes leave at different times"), "",
         [](Job& job) { unroll_uneven_loops(job.kernel, job.remark); }},
    Pass{from_level(1, "cheapen-operations", "Drops additions of zero, and uses the chip's signed min and max"), "",
         [](Job& job) { cheapen_operations(job.kernel); }},
    Pass{required("expand-operations", "Builds division, roots, rounding and conversions from what the chip has"), "",
         [](Job& job) { expand_operations(job.kernel); }},
    Pass{required("legalise-types", "Keeps integers of every width in 32-bit words, and addresses in bytes"),
         "lower-switch",
         [](Job& job) {
             lower_addresses(job.kernel);
             legalise_integers(job.kernel);
         }},
    // Nothing that canonicalises may run from here on: it would put back what was just expanded.
    Pass{from_level(1, "clean-expansions", "Shares and hoists the parts of expanded operations"),
         "early-cse<memssa>,bdce,instsimplify," HOIST ",early-cse,adce",
         // Sharing and moving narrow loads and stores parts them from their casts.
         [](Job& job) { legalise_integers(job.kernel); }},
    Pass{from_level(2, "share-words", "Cuts a work-item's neighbouring bytes and halves from one lookup"), "",
         [](Job& job) { share_word_loads(job.kernel, job.remark); }},
    Pass{from_level(1, "sink-offsets", "Recomputes constant offsets from one address, rather than keep them all"), "",
         [](Job& job) { sink_offsets(job.kernel); }},
    // After the last LICM, which would move the selects out of the loop, and have all their operands kept under a mask.
    Pass{from_level(2, "join-exits", "Makes one test of the neighbouring exits of a loop that lanes leave apart"), "",
         [](Job& job) { convert_branches(job.kernel, Joins::exits_of_loops, job.remark); }},
    Pass{required("legalise-control", "Gives every loop one entry, one latch and exits of its own"), "",
         [](Job& job) {
             tidy_blocks(job.kernel);
             run_llvm_passes(job.kernel, "mergereturn,fix-irreducible,loop-simplify");
             if (job.tiling != isa::Tiling::items) enclose_releases(job.kernel, job.remark);
             run_llvm_passes(job.kernel, "loop-simplify,lcssa");
             finish(job.kernel);
         }},
    Pass{from_level(1, "short-products", "Finds the factors that fit the 24-bit multiplier"), "",
         [](Job& job) { mark_short_factors(job.kernel, job.remark); }},
};

#undef COMBINE
#undef HOIST

void verify_after(std::string_view pass, const llvm::Function& kernel) {
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    if (llvm::verifyFunction(kernel, &stream)) {
        throw std::logic_error(fmt::format("the LLVM IR is invalid after '{}': {}", pass, faults));
    }
}

Remark remarks_of(const compiler::PassDescription& pass, const PassControl& control) {
    return [&](const llvm::Instruction& at, const std::string& message) {
        if (control.remark) control.remark(pass, frontend::position_of(at), message);
    };
}

void run_passes(std::span<const Pass> passes, Job& job, const PassControl& control) {
    for (const Pass& pass : passes) {
        if (!pass.description.optional || control.is_on(pass.description)) {
            job.remark = remarks_of(pass.description, control);
            const unsigned size_before = job.kernel.getInstructionCount();
            if (!pass.llvm_passes.empty()) run_llvm_passes(job.kernel, pass.llvm_passes);
            if (pass.run != nullptr) pass.run(job);
            if (const unsigned size = job.kernel.getInstructionCount();
                pass.description.optional && size != size_before)
                job.remark(*job.kernel.back().getTerminator(),
                           fmt::format("the kernel goes from {} operations to {}", size_before, size));
            if (control.verify_each) verify_after(pass.description.name, job.kernel);
        }
        if (control.after) control.after(pass.description, job.kernel);
    }
}

/// Whether it is dozens of times the size of the instruction cache, so that each variant takes a second or more.
bool has_few_variants(const llvm::Function& kernel, const PassControl& control) {
    constexpr std::size_t huge = 20'000;
    constexpr std::size_t operations_of_an_access = 8;
    std::size_t size = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        const bool is_access = llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction);
        size += operations_of(instruction) * (is_access ? operations_of_an_access : 1);
    }
    return size > huge && control.is_on(limit_variants_pass);
}

}  // namespace

std::vector<compiler::PassDescription> describe_passes() {
    std::vector descriptions{inline_pass};
    for (const Pass& pass : optimising_passes) descriptions.push_back(pass.description);
    descriptions.insert(descriptions.end(), {limit_variants_pass, assume_range_pass, choose_lanes_pass});
    for (const Pass& pass : legalising_passes) descriptions.push_back(pass.description);
    return descriptions;
}

void optimise(frontend::Unit& unit, const PassControl& control) {
    std::vector<llvm::Function*> kernels;
    for (const isa::Kernel& kernel : unit.kernels()) kernels.push_back(unit.module().getFunction(kernel.name));
    inline_calls(unit.module(), kernels);
    for (llvm::Function* kernel : kernels) {
        if (control.verify_each) verify_after(inline_pass.name, *kernel);
        if (control.after) control.after(inline_pass, *kernel);
        Job job{.kernel = *kernel};
        run_passes(optimising_passes, job, control);
    }
    keep_only(unit.module(), kernels);
}

std::vector<isa::Guard> choose_guards(const frontend::Unit& unit, const isa::Kernel& kernel,
                                      std::vector<isa::Guard> guards, const PassControl& control) {
    const llvm::Function& function = *unit.module().getFunction(kernel.name);
    if (guards.size() > 1 && has_few_variants(function, control)) {
        // A guard that is made for one launch stays.
        const auto kept = std::remove(guards.begin(), guards.end() - 1, isa::Guard{.distinct_buffers = true});
        if (kept != guards.end() - 1 && control.remark)
            control.remark(limit_variants_pass, frontend::position_of(function),
                           "the kernel is huge, so it has no variant for buffers that do not overlap");
        guards.erase(kept, guards.end() - 1);
    }
    if (control.after) control.after(limit_variants_pass, function);
    return guards;
}

MappingChoice choose_mappings(const frontend::Unit& unit, const isa::Kernel& kernel, isa::Guard guard,
                              compiler::LaneUse lanes, const PassControl& control) {
    llvm::Function& function = *unit.module().getFunction(kernel.name);
    const SourcePosition position = frontend::position_of(function);
    const auto remark = [&](const compiler::PassDescription& pass, const std::string& message) {
        if (control.remark) control.remark(pass, position, message);
    };
    const bool may_assume_range = control.is_on(assume_range_pass);
    if (!may_assume_range) guard.range = {};
    if (guard.range != isa::RangeGuard{}) remark(assume_range_pass, "assumes " + isa::describe(guard.range));
    if (control.after) {
        control.after(assume_range_pass, function);
        control.after(choose_lanes_pass, function);
    }

    if (works_as_group(function)) {
        const std::string why = "each lane runs a work-item, since the kernel has a barrier or uses local memory";
        remark(choose_lanes_pass, why);
        return {{{guard, isa::Tiling::groups}},
                lanes == compiler::LaneUse::vector ? format_message(position, "warning", why) + '\n' : ""};
    }
    if (lanes == compiler::LaneUse::vector) return {{{guard, isa::Tiling::items}}};
    if (!control.is_on(choose_lanes_pass)) return {{{guard, isa::Tiling::rows}}};
    const bool may_narrow = may_assume_range && !has_few_variants(function, control);
    return {cheapest_mappings(function, guard,
                              {.may_spread = lanes == compiler::LaneUse::automatic, .may_narrow = may_narrow},
                              [&](const std::string& message) { remark(choose_lanes_pass, message); })};
}

void LegalKernel::Deleter::operator()(llvm::Module* module) const { delete module; }

LegalKernel legalise(const frontend::Unit& unit, const isa::Kernel& kernel, const Mapping& mapping,
                     const PassControl& control) {
    llvm::ValueToValueMapTy clones;
    const auto is_needed = [&](const llvm::GlobalValue* symbol) {
        return !llvm::isa<llvm::Function>(symbol) || symbol->getName() == kernel.name;
    };
    LegalKernel legal;
    legal.module.reset(llvm::CloneModule(unit.module(), clones, is_needed).release());
    legal.function = legal.module->getFunction(kernel.name);
    keep_only(*legal.module, legal.function);

    Job job{.kernel = *legal.function, .guard = mapping.guard, .tiling = mapping.tiling};
    if (kernel.required_local_size) job.guard.local_size = kernel.required_local_size;
    run_passes(legalising_passes, job, control);
    check_legal(job.kernel);
    legal.tiling = job.tiling;
    legal.guard = job.guard;
    legal.lanes_per_item = job.lanes_per_item;
    return legal;
}

}  // namespace qpulab::middle
