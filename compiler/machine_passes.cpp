#include "compiler/machine_passes.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "compiler/emit/hazards.h"
#include "compiler/emit/lower.h"
#include "compiler/pass_descriptions.h"
#include "compiler/passes/arrange_blocks.h"
#include "compiler/passes/balance_alus.h"
#include "compiler/passes/build_constants.h"
#include "compiler/passes/build_ssa.h"
#include "compiler/passes/drop_repeats.h"
#include "compiler/passes/fill_delay_slots.h"
#include "compiler/passes/fuse_moves.h"
#include "compiler/passes/hoist_invariants.h"
#include "compiler/passes/merge_constants.h"
#include "compiler/passes/order_writes.h"
#include "compiler/passes/pair_alus.h"
#include "compiler/passes/place_flags.h"
#include "compiler/passes/predicate.h"
#include "compiler/passes/prefetch_loads.h"
#include "compiler/passes/reuse_values.h"
#include "compiler/passes/schedule.h"
#include "compiler/passes/simplify_masks.h"
#include "compiler/plugin.h"
#include "compiler/regalloc/allocate.h"
#include "compiler/regalloc/coalesce.h"
#include "compiler/regalloc/spill.h"
#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::compiler {
namespace {

using mir::Stage;

using namespace on_machine_ir;

constexpr std::array built_in_passes{
    MachinePass{required("build-ssa", "Puts machine IR into SSA form"), Stage::variables, passes::build_ssa},
    MachinePass{from_level(1, "reuse-values", "Computes each value once, and settles constant conditions"), Stage::ssa,
                passes::reuse_values},
    MachinePass{from_level(1, "simplify-masks", "Keeps lane masks by arithmetic instead of choices"), Stage::ssa,
                passes::simplify_masks},
    MachinePass{from_level(1, "hoist-invariants", "Moves work out of loops, that over tiles included"), Stage::ssa,
                passes::hoist_invariants},
    MachinePass{from_level(2, "prefetch-loads", "Starts a loop's loads an iteration ahead"), Stage::ssa,
                passes::prefetch_loads},
    MachinePass{from_level(1, "predicate", "Makes an operation conditional instead of choosing its result"), Stage::ssa,
                passes::predicate},
    MachinePass{from_level(2, "balance-alus", "Gives the mul ALU what it can do of the add ALU's work"), Stage::ssa,
                passes::balance_alus},
    MachinePass{from_level(1, "order-writes", "Writes a variable only after the last read of its old value"),
                Stage::ssa, passes::order_writes},
    MachinePass{required("place-flags", "Sets the one set of flags again wherever a use needs it"), Stage::ssa,
                passes::place_flags},
    MachinePass{from_level(1, "merge-constants", "Loads each constant once, where a register is free to hold it"),
                Stage::ssa, passes::merge_constants},
    MachinePass{from_level(2, "schedule", "Orders work for both ALUs and the units, and plans its registers"),
                Stage::ssa, passes::schedule},
    MachinePass{required("spill", "Recomputes or stores values until the rest fit the registers"), Stage::ssa,
                regalloc::spill},
    MachinePass{from_level(1, "coalesce", "Gives one register to values that copies would join"), Stage::ssa,
                regalloc::coalesce},
    MachinePass{required("allocate", "Chooses an accumulator, file A or file B for each value"), Stage::ssa,
                regalloc::allocate},
    MachinePass{required("lower", "Expands sequences, and fits operands to the read ports"), Stage::allocated,
                emit::lower},
    MachinePass{from_level(1, "arrange-blocks", "Spares jumps, and lays cold blocks out of the way"), Stage::lowered,
                passes::arrange_blocks},
    MachinePass{from_level(1, "drop-repeats", "Sets the flags, and stages an operand, only if they have changed"),
                Stage::lowered, passes::drop_repeats},
    MachinePass{from_level(1, "fuse-moves", "Writes ports and sets flags without a move"), Stage::lowered,
                passes::fuse_moves},
    MachinePass{from_level(2, "build-constants", "Makes constants from small immediates, beside other work"),
                Stage::lowered, passes::build_constants},
    MachinePass{from_level(2, "pair-alus", "Issues an operation on each ALU in one instruction"), Stage::lowered,
                passes::pair_alus},
    MachinePass{required("pad-hazards", "Inserts the nops that the chip's missing interlocks call for"), Stage::lowered,
                emit::pad_hazards},
    MachinePass{from_level(1, "fill-delay-slots", "Puts work in the three slots after a branch"), Stage::lowered,
                passes::fill_delay_slots},
};

/// It stays loaded, since descriptions of its passes point into it.
const Plugin& load_plugin(const std::string& path) {
    void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw InputError({path}, fmt::format("cannot load the plugin: {}", dlerror()));
    const auto* plugin = static_cast<const Plugin*>(dlsym(library, "qpulab_plugin"));
    if (plugin == nullptr) throw InputError({path}, "this is no plugin: it does not define qpulab_plugin");
    if (plugin->layout != Plugin::current_layout) {
        throw InputError({path}, "the plugin was built for another release of qpulab, and must be built again");
    }
    return *plugin;
}

void insert_pass(std::vector<MachinePass>& passes, const PluginPass& pass, const std::string& path) {
    const auto fail = [&](const std::string& reason) {
        throw InputError({path}, fmt::format("pass '{}': {}", pass.name, reason));
    };
    if (pass.name.empty() || pass.run == nullptr) fail("it needs a name and a function to run");
    std::vector<std::string> places{std::string(select_pass.name)};
    for (const MachinePass& earlier : passes) places.emplace_back(earlier.description.name);
    const auto place = std::ranges::find(places, pass.after);
    if (place == places.end()) fail("it cannot follow the " + unknown_name("machine IR pass", pass.after, places));
    if (place >= std::ranges::find(places, "spill") && place < std::ranges::find(places, "lower")) {
        fail("nothing may come between 'spill' and 'lower', where the allocation is proved");
    }
    const auto is_built_in = [](const MachinePass& other) { return !other.is_from_plugin; };
    const auto next = std::find_if(passes.begin() + (place - places.begin()), passes.end(), is_built_in);
    const Stage stage = next == passes.end() ? Stage::lowered : next->stage;
    passes.insert(next, {from_level(pass.level, pass.name, pass.summary), stage, pass.run, true});
}

}  // namespace

std::vector<MachinePass> machine_passes(const std::vector<std::string>& plugins) {
    std::vector<MachinePass> passes(built_in_passes.begin(), built_in_passes.end());
    for (const std::string& path : plugins) {
        for (const PluginPass& pass : load_plugin(path).passes) insert_pass(passes, pass, path);
    }
    return passes;
}

}  // namespace qpulab::compiler
