#include "runtime/debug/units.h"

#include <fmt/core.h>

#include <algorithm>

namespace qpulab::debug {

std::array<CacheUse, 4> cache_uses(const emulator::Results& results) {
    const auto count = [&](std::string_view name) {
        return std::ranges::find(results.counters, name, &emulator::Counter::name)->value;
    };
    return {{{"Instructions", count("instruction_cache_hits"), count("instruction_cache_misses")},
             {"Uniforms, by word", count("uniform_cache_hits"), count("uniform_cache_misses")},
             {"TMUs, by lane", count("tmu_quads"), count("tmu_cache_misses")},
             {"L2C, by line", count("l2c_hits") + count("l2c_misses"), count("l2c_misses")}}};
}

std::string owner_of_vpm_row(const Build& build, std::uint32_t row) {
    if (!build.launch || !build.launch->dispatch.plan || build.variant.vc4c) return "";
    const runtime::Plan& plan = *build.launch->dispatch.plan;
    const std::uint32_t own_rows = plan.programs() * plan.vpm_rows;
    if (row < own_rows) return fmt::format("QPU {}", row / plan.vpm_rows);
    if (row < own_rows + plan.teams * plan.local_rows)
        return fmt::format("local {}", (row - own_rows) / plan.local_rows);
    return row >= isa::vpm_rows - build.variant.shared_vpm_rows ? "mutex" : "";
}

}  // namespace qpulab::debug
