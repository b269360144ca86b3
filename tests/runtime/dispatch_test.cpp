#include "runtime/dispatch/dispatch.h"

#include <set>

#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

using isa::Extent;
using isa::Tiling;
using isa::UniformKind;

isa::Kernel kernel_tiled_by(Tiling tiling) { return {.name = "k", .variants = {{.tiling = tiling, .code = {0}}}}; }

void expect_each_work_item_once(const Plan& plan) {
    std::multiset<Extent> held;
    for (std::uint32_t program = 0; program < plan.programs(); ++program) {
        for (std::uint32_t left = plan.tiles_to_run(program / plan.team_size); left > 0; --left) {
            for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
                for (std::uint32_t turn = 0; plan.member(program, turn) < plan.members; ++turn) {
                    if (const auto id = plan.work_item(program, left, lane, turn)) held.insert(*id);
                }
            }
        }
    }
    const auto& [dimensions, global, local, offset] = plan.range;
    ASSERT_EQ(held.size(), volume(global));
    for (std::uint32_t i = 0; i < volume(global); ++i) {
        const Extent id{offset[0] + i % global[0], offset[1] + i / global[0] % global[1],
                        offset[2] + i / global[0] / global[1]};
        ASSERT_EQ(held.count(id), 1);
    }
}

std::vector<std::uint32_t> words_at(const emulator::Memory& memory, emulator::Address address, std::size_t count) {
    std::vector<std::uint32_t> words(count);
    memory.read(address, std::as_writable_bytes(std::span(words)));
    return words;
}

TEST(Plan, GivesEachWorkItemToExactlyOneLane) {
    for (const Tiling tiling : {Tiling::rows, Tiling::groups, Tiling::columns}) {
        for (const Range& range : {Range{1, {1, 1, 1}}, Range{1, {1001, 1, 1}}, Range{1, {51, 1, 1}, {{17, 1, 1}}},
                                   Range{3, {18, 10, 6}, {{3, 5, 2}}, {7, 8, 9}}}) {
            for (const std::uint32_t qpus : {2, 5, 12}) {
                expect_each_work_item_once(plan_launch(kernel_tiled_by(tiling), range, {}, qpus));
            }
        }
    }
}

TEST(Plan, ChoosesTheLocalSizeThatKeepsMostLanesBusy) {
    const auto chosen = [](const Extent& global) {
        return *plan_launch(kernel_tiled_by(Tiling::groups), {3, global}, {}, 12).range.local;
    };
    EXPECT_THAT(chosen({3072, 1, 1}), ElementsAre(16, 1, 1));
    EXPECT_THAT(chosen({4, 96, 1}), ElementsAre(4, 4, 1));
    EXPECT_THAT(chosen({191, 1, 1}), ElementsAre(191, 1, 1));
    EXPECT_THAT(chosen({193, 1, 1}), ElementsAre(1, 1, 1));
}

TEST(Plan, HonoursARequiredLocalSize) {
    isa::Kernel kernel = kernel_tiled_by(Tiling::groups);
    kernel.required_local_size = {8, 1, 1};
    EXPECT_EQ(plan_launch(kernel, {1, {64, 1, 1}}, {}, 12).range.local, kernel.required_local_size);
    EXPECT_EQ(launch_fault(kernel, {1, {64, 1, 1}, {{16, 1, 1}}}, {}, 12),
              "kernel 'k' requires a local size of 8 x 1 x 1");
    EXPECT_EQ(launch_fault(kernel, {1, {12, 1, 1}}, {}, 12), "the local size, 8, does not divide the global size, 12");
}

TEST(Plan, RefusesAGroupThatNeedsMoreQpusThanItMayUse) {
    const Range range{1, {64, 1, 1}, {{64, 1, 1}}};
    EXPECT_THAT(launch_fault(kernel_tiled_by(Tiling::groups), range, {}, 3).value_or(""), HasSubstr("needs 4 QPUs"));
    EXPECT_EQ(launch_fault(kernel_tiled_by(Tiling::groups), range, {}, 4), std::nullopt);
    EXPECT_EQ(launch_fault(kernel_tiled_by(Tiling::rows), range, {}, 1), std::nullopt);
}

TEST(Plan, TakesTurnsOnlyWhereAGroupHasMoreMembersThanQpus) {
    isa::Kernel kernel = kernel_tiled_by(Tiling::groups);
    kernel.variants.push_back({.tiling = Tiling::groups, .takes_turns = true, .code = {0}});
    const auto plan = [&](std::uint32_t size, std::uint32_t qpus) {
        return plan_launch(kernel, {1, {3 * size, 1, 1}, {{size, 1, 1}}}, {}, qpus);
    };
    EXPECT_EQ(plan(192, 12).variant, 0);
    EXPECT_EQ(plan(193, 12).team_size, 7);
    EXPECT_EQ(plan(64, 3).team_size, 2);
    for (const std::uint32_t size : {193, 209, 256}) expect_each_work_item_once(plan(size, 12));
    EXPECT_THAT(launch_fault(kernel, {1, {256, 1, 1}, {{256, 1, 1}}}, {}, 7).value_or(""), HasSubstr("needs 8 QPUs"));
    kernel.largest_group = 192;
    EXPECT_THAT(launch_fault(kernel, {1, {256, 1, 1}, {{256, 1, 1}}}, {}, 12).value_or(""), HasSubstr("up to 192"));
}

TEST(Plan, GivesAllLanesOneWorkItemWhereTheyHoldComponents) {
    const Plan plan = plan_launch(kernel_tiled_by(Tiling::items), {2, {7, 2, 1}, {}, {1, 0, 0}}, {}, 12);
    EXPECT_EQ(plan.teams, 12);
    EXPECT_EQ(plan.tiles_to_run(1), 2);
    EXPECT_EQ(plan.work_item(1, 1, 0), (Extent{7, 1, 0}));
    EXPECT_EQ(plan.work_item(1, 1, 15), (Extent{7, 1, 0}));
}

TEST(Plan, TakesAVariantOnlyForRangesOfItsClass) {
    isa::Kernel kernel = kernel_tiled_by(Tiling::rows);
    kernel.variants.push_back(kernel.variants[0]);
    kernel.variants[0].guard.range = guard_for({2, {96, 7, 1}});
    const auto variant = [&](const Range& range) { return plan_launch(kernel, range, {}, 12).variant; };
    EXPECT_EQ(variant({2, {96, 7, 1}}), 0);
    EXPECT_EQ(variant({2, {32768, 8, 1}}), 0);
    EXPECT_EQ(variant({2, {32784, 8, 1}}), 1);
    EXPECT_EQ(variant({2, {97, 7, 1}}), 1);
    EXPECT_EQ(variant({2, {96, 9, 1}}), 1);
    EXPECT_EQ(variant({3, {96, 7, 2}}), 1);
    EXPECT_EQ(variant({2, {96, 7, 1}, {}, {0, 1, 0}}), 1);
    EXPECT_EQ(guard_for({1, {96, 1, 1}, {}, {5, 0, 0}}).most, std::nullopt);
}

TEST(Plan, StartsOnlyTheTeamsThatFitTheVpm) {
    const auto teams = [](std::uint32_t own_rows, std::uint32_t shared_rows) {
        isa::Kernel kernel = kernel_tiled_by(Tiling::rows);
        kernel.variants[0].vpm_rows = own_rows;
        kernel.variants[0].shared_vpm_rows = shared_rows;
        return plan_launch(kernel, {1, {1024, 1, 1}}, {}, 12).teams;
    };
    EXPECT_EQ(teams(5, 4), 12);
    EXPECT_EQ(teams(5, 5), 11);
    EXPECT_EQ(teams(16, 0), 4);
}

TEST(Dispatch, PutsLocalMemoryInTheVpmIfEnoughTeamsFit) {
    isa::Kernel kernel = kernel_tiled_by(Tiling::groups);
    kernel.parameters = {{"scratch"}};
    kernel.variants[0].uniforms = {{UniformKind::vpm_row}, {UniformKind::local_address}, {UniformKind::argument, 0}};
    kernel.variants[0].vpm_rows = 2;
    kernel.variants[0].local_bytes = 65;
    kernel.variants.push_back(kernel.variants[0]);
    kernel.variants[0].guard.local_in_vpm = true;
    emulator::Memory memory;
    const auto load = [&](std::uint32_t bytes) {
        return load_kernel(memory, kernel, {1, {192, 1, 1}, {{16, 1, 1}}}, std::vector<Argument>{LocalArgument{bytes}},
                           12);
    };
    const Dispatch roomy = load(64);
    EXPECT_EQ(roomy.plan->teams, 12);
    EXPECT_THAT(words_at(memory, roomy.uniforms.at(1), 3), ElementsAre(2, 27 * 64, 29 * 64));
    EXPECT_EQ(load(17 * 64).plan->teams, 3);
    EXPECT_EQ(load(18 * 64).plan->variant, 1);
}

TEST(Dispatch, TakesTheFirstVariantWhoseGuardHolds) {
    isa::Kernel kernel{.parameters = {{"a"}, {"b"}}};
    for (const isa::Guard& guard : {isa::Guard{{{8, 1, 1}}, true}, isa::Guard{{}, true}, isa::Guard{}}) {
        kernel.variants.push_back({.guard = guard, .tiling = Tiling::rows, .code = {0}});
    }
    const auto variant = [&](std::uint32_t local, emulator::Address second) {
        emulator::Memory memory;
        const std::vector<Argument> arguments{BufferArgument{0xc0100000, 64}, BufferArgument{second, 64}};
        return load_kernel(memory, kernel, {1, {16, 1, 1}, {{local, 1, 1}}}, arguments, 12).plan->variant;
    };
    EXPECT_EQ(variant(8, 0xc0100040), 0);
    EXPECT_EQ(variant(4, 0xc0100040), 1);
    EXPECT_EQ(variant(8, 0xc010003c), 2);
    EXPECT_EQ(variant(8, 0x40100000), 2);
}

TEST(Dispatch, TellsEachTeamHowToWalkItsTiles) {
    isa::Kernel kernel = kernel_tiled_by(Tiling::groups);
    kernel.variants[0].uniforms = {{UniformKind::first_tile, 0},   {UniformKind::first_tile, 1},
                                   {UniformKind::tile_step, 0},    {UniformKind::tile_step, 1},
                                   {UniformKind::tiles_to_run},    {UniformKind::team_member},
                                   {UniformKind::global_offset, 1}};
    emulator::Memory memory;
    const Dispatch dispatch = load_kernel(memory, kernel, {2, {128, 4, 1}, {{32, 1, 1}}, {0, 9, 0}}, {}, 12);
    ASSERT_EQ(dispatch.uniforms.size(), 12);
    EXPECT_THAT(words_at(memory, dispatch.uniforms[0], 7), ElementsAre(0, 0, 2, 1, 3, 0, 9));
    EXPECT_THAT(words_at(memory, dispatch.uniforms[11], 7), ElementsAre(1, 1, 2, 1, 2, 1, 9));
}

TEST(Dispatch, SetsAsideMemoryForEachTeamAndProgram) {
    isa::Kernel kernel = kernel_tiled_by(Tiling::groups);
    kernel.parameters = {{"scratch"}, {"value"}};
    isa::Variant& variant = kernel.variants[0];
    variant.uniforms = {{UniformKind::argument, 0},
                        {UniformKind::private_address},
                        {UniformKind::constants_address},
                        {UniformKind::argument, 1, 4},
                        {UniformKind::argument_address, 1}};
    variant.private_bytes = 64;
    variant.constants = bytes_of<int>({5, 4});
    variant.relocations = {4};
    emulator::Memory memory;
    const std::vector<Argument> arguments{LocalArgument{100}, Bytes{1, 0, 0, 0, 2, 3}};
    const Dispatch dispatch = load_kernel(memory, kernel, {1, {64, 1, 1}, {{32, 1, 1}}}, arguments, 12);

    const auto first = words_at(memory, dispatch.uniforms.at(0), 5);
    const auto team_mate = words_at(memory, dispatch.uniforms.at(1), 5);
    EXPECT_EQ(first[0], team_mate[0]);
    EXPECT_NE(first[0], words_at(memory, dispatch.uniforms.at(2), 1)[0]);
    EXPECT_NE(first[1], team_mate[1]);
    EXPECT_THAT(words_at(memory, first[2], 2), ElementsAre(5, first[2] + 4));
    EXPECT_EQ(first[3], 0x0302);
    EXPECT_THAT(words_at(memory, first[4], 1), ElementsAre(1));

    dispatch.release(memory);
    EXPECT_TRUE(memory.regions().empty());
}

}  // namespace
}  // namespace qpulab::runtime
