#include "runtime/dispatch/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <variant>
#include <vector>

#include "support/error.h"

namespace qpulab::runtime {
namespace {

using isa::Extent;

std::uint32_t divide_up(std::uint64_t amount, std::uint32_t share) { return (amount + share - 1) / share; }

std::uint32_t qpus_for(const Extent& group, bool takes_turns = false) {
    return divide_up(volume(group), takes_turns ? 2 * lane_count : lane_count);
}

bool divides(const Extent& local, const Extent& global) {
    return std::ranges::equal(local, global, [](auto part, auto whole) { return part != 0 && whole % part == 0; });
}

std::vector<Extent> groups_dividing(const Extent& global, std::uint32_t largest) {
    std::vector<Extent> groups;
    for (std::uint32_t z = 1; z <= largest; ++z) {
        for (std::uint32_t y = 1; y * z <= largest; ++y) {
            for (std::uint32_t x = 1; x * y * z <= largest; ++x) {
                if (divides({x, y, z}, global)) groups.push_back({x, y, z});
            }
        }
    }
    return groups;
}

/// The group that finishes the range in the fewest rounds. Among equals, the one with the fewest QPUs to meet at a
/// barrier, then the fullest, then the longest along x, where memory is usually contiguous.
Extent choose_local_size(const Extent& global, std::uint32_t qpus) {
    return std::ranges::min(groups_dividing(global, std::min(isa::max_group_size, qpus * lane_count)), {},
                            [&](const Extent& group) {
                                const std::uint64_t groups = volume(global) / volume(group);
                                const std::uint32_t rounds = divide_up(groups, qpus / qpus_for(group));
                                return std::tuple(rounds, qpus_for(group), groups, global[0] / group[0]);
                            });
}

/// The plan for one variant, which has no teams if none fits. There is none if the guard fails.
std::optional<Plan> plan_variant(const isa::Variant& variant, Range range, const ArgumentFacts& arguments,
                                 std::uint32_t qpus) {
    const isa::Guard& guard = variant.guard;
    if (variant.tiling == isa::Tiling::none || (guard.distinct_buffers && !arguments.distinct_buffers))
        return std::nullopt;
    if (!guard.range.admits(range.global, range.offset)) return std::nullopt;
    if (guard.local_size && (range.local ? guard.local_size != range.local
                                         : !divides(*guard.local_size, range.global) ||
                                               qpus_for(*guard.local_size, variant.takes_turns) > qpus)) {
        return std::nullopt;
    }
    if (!range.local) range.local = guard.local_size.value_or(choose_local_size(range.global, qpus));

    Plan plan{.tiling = variant.tiling, .range = range, .tile_count = range.global, .vpm_rows = variant.vpm_rows};
    if (plan.tiling == isa::Tiling::groups) {
        for (std::size_t d = 0; d < 3; ++d) plan.tile_count[d] /= (*range.local)[d];
        plan.team_size = qpus_for(*range.local, variant.takes_turns);
        plan.members = divide_up(volume(*range.local), lane_count);
    }
    for (std::uint32_t d = 0; d < 3; ++d) {
        if (fills_lanes(plan.tiling, d)) plan.tile_count[d] = divide_up(range.global[d], lane_count);
    }
    if (plan.tiling == isa::Tiling::row_pairs) {
        if (range.global[1] % 2 != 0) return std::nullopt;
        plan.tile_count[1] /= 2;
    }
    const std::uint64_t local_rows = guard.local_in_vpm ? rows_for(variant.local_bytes) + arguments.local_rows : 0;
    const std::uint64_t wanted = std::min<std::uint64_t>(qpus / plan.team_size, volume(plan.tile_count));
    plan.teams =
        std::min(wanted, (isa::vpm_rows - variant.shared_vpm_rows) / (variant.vpm_rows * plan.team_size + local_rows));
    plan.local_rows = local_rows;
    // With fewer QPUs than this, local memory is better off in SDRAM.
    constexpr std::uint32_t enough_programs = 3;
    if (guard.local_in_vpm && plan.teams < wanted && plan.programs() < enough_programs) return std::nullopt;
    return plan;
}

std::variant<Plan, std::string> plan_or_fault(const isa::Kernel& kernel, Range range, const ArgumentFacts& arguments,
                                              std::uint32_t qpus) {
    if (kernel.required_local_size && range.local && kernel.required_local_size != range.local) {
        return fmt::format("kernel '{}' requires a local size of {}", kernel.name,
                           format_extent(*kernel.required_local_size, 3));
    }
    if (!range.local) range.local = kernel.required_local_size;
    if (auto fault = range_fault(range)) return *fault;
    if (range.local && volume(*range.local) > kernel.largest_group) {
        return fmt::format("kernel '{}' was compiled for groups of up to {} work-items: compile it again", kernel.name,
                           kernel.largest_group);
    }

    std::string fault = fmt::format("kernel '{}' was not compiled for this local size and these buffers", kernel.name);
    for (std::size_t index = 0; index < kernel.variants.size(); ++index) {
        std::optional<Plan> plan = plan_variant(kernel.variants[index], range, arguments, qpus);
        if (!plan) continue;
        plan->variant = index;
        if (plan->teams != 0) return *plan;
        fault = fmt::format(
            "a work-group of {} needs {} QPUs, since kernel '{}' keeps its groups together, but only {} may be used",
            volume(*plan->range.local), plan->team_size, kernel.name,
            std::min(qpus, isa::vpm_rows / kernel.variants[index].vpm_rows));
    }
    return fault;
}

}  // namespace

std::uint32_t Plan::tiles_to_run(std::uint32_t team) const { return divide_up(volume(tile_count) - team, teams); }

Extent Plan::tile_at(std::uint32_t number) const {
    const std::uint32_t row = number / tile_count[0];
    return {number % tile_count[0], row % tile_count[1], row / tile_count[1]};
}

std::optional<Extent> Plan::work_item(std::uint32_t program, std::uint32_t tiles_left, std::uint32_t lane,
                                      std::uint32_t turn) const {
    const std::uint32_t team = program / team_size;
    if (team >= teams || tiles_left == 0 || tiles_left > tiles_to_run(team)) return std::nullopt;
    Extent id = tile_at(team + (tiles_to_run(team) - tiles_left) * teams);
    if (tiling == isa::Tiling::groups) {
        std::uint32_t rest = member(program, turn) * lane_count + lane;
        for (std::size_t d = 0; d < 3; ++d) {
            const std::uint32_t length = (*range.local)[d];
            id[d] = id[d] * length + rest % length;
            rest /= length;
        }
        if (rest != 0) return std::nullopt;
    }
    if (tiling == isa::Tiling::row_pairs) id[1] *= 2;
    for (std::uint32_t d = 0; d < 3; ++d) {
        if (fills_lanes(tiling, d)) id[d] = id[d] * lane_count + lane;
        if (id[d] >= range.global[d]) return std::nullopt;
        id[d] += range.offset[d];
    }
    return id;
}

isa::RangeGuard guard_for(const Range& range) {
    // Up to 48 they tell how well the lanes and QPUs can be filled. Above, how short a multiplication of an id can be.
    constexpr std::array<std::uint32_t, 8> limits{1, 2, 4, 8, 12, 48, 1U << 15, 1U << 24};
    isa::RangeGuard guard;
    if (range.offset == Extent{} && std::ranges::max(range.global) <= limits.back()) guard.most.emplace();
    for (std::size_t d = 0; d < 3; ++d) {
        if (guard.most) (*guard.most)[d] = *std::ranges::lower_bound(limits, range.global[d]);
        if (range.global[d] >= lane_count) guard.least[d] = lane_count;
        if (range.global[d] % lane_count == 0) guard.multiple[d] = lane_count;
    }
    return guard;
}

std::optional<std::string> range_fault(const Range& range) {
    if (volume(range.global) == 0) return "the range is empty";
    if (volume(range.global) > max_work_items) {
        return fmt::format("a range may have at most {} work-items", max_work_items);
    }
    for (std::size_t d = 0; d < 3; ++d) {
        if (range.offset[d] + range.global[d] < range.offset[d]) return "the global offset takes ids past 32 bits";
    }
    if (!range.local) return std::nullopt;
    std::uint32_t shown = 3;  // a required local size can have more dimensions than the range
    while (shown > range.dimensions && range.local->at(shown - 1) == 1) --shown;
    if (volume(*range.local) > isa::max_group_size) {
        return fmt::format("a work-group may have at most {} work-items, not {}", isa::max_group_size,
                           format_extent(*range.local, shown));
    }
    if (!divides(*range.local, range.global)) {
        return fmt::format("the local size, {}, does not divide the global size, {}",
                           format_extent(*range.local, shown), format_extent(range.global, shown));
    }
    return std::nullopt;
}

std::optional<std::string> launch_fault(const isa::Kernel& kernel, const Range& range, const ArgumentFacts& arguments,
                                        std::uint32_t qpus) {
    const auto result = plan_or_fault(kernel, range, arguments, qpus);
    if (const auto* fault = std::get_if<std::string>(&result)) return *fault;
    return std::nullopt;
}

Plan plan_launch(const isa::Kernel& kernel, const Range& range, const ArgumentFacts& arguments, std::uint32_t qpus) {
    const auto result = plan_or_fault(kernel, range, arguments, qpus);
    if (const auto* fault = std::get_if<std::string>(&result)) throw InputError(*fault);
    return std::get<Plan>(result);
}

std::string format_extent(const Extent& extent, std::uint32_t dimensions) {
    std::string text = std::to_string(extent[0]);
    for (std::uint32_t d = 1; d < dimensions; ++d) text += fmt::format(" x {}", extent.at(d));
    return text;
}

}  // namespace qpulab::runtime
