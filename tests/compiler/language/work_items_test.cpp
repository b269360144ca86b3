#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// Stores every work-item function for every dimension, and for one more. Dimensions are asked for both as constants
/// and at run time.
KernelText ids_kernel(const isa::Extent& local, bool has_barrier) {
    return {fmt::format(R"(
        #define PUT(d) vstore8((uint8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d), \
                                       get_global_size(d), get_local_size(d), get_num_groups(d), get_work_dim()), at++, out)
        kernel void ids(global uint* out, uint beyond) {{
            #define POSITION(d) (get_global_id(d) - get_global_offset(d))
            uint at = 7 * ((POSITION(2) * get_global_size(1) + POSITION(1)) * get_global_size(0) + POSITION(0));
            PUT(0); PUT(1); PUT(2);
            {}
            for (uint d = 0; d < beyond; ++d) PUT(d);
        }})",
                        has_barrier ? "barrier(CLK_GLOBAL_MEM_FENCE);" : ""),
            fmt::format("global = [{}, {}, {}]\nlocal = [{}, {}, {}]\noffset = [5, 0, 2]\n"
                        "args.out = {{ count = {} }}\nargs.beyond = 4",
                        2 * local[0], 3 * local[1], 2 * local[2], local[0], local[1], local[2],
                        56 * 12 * local[0] * local[1] * local[2])};
}

std::vector<runtime::Number> expected_ids(const isa::Extent& local) {
    const std::array<std::uint32_t, 4> sizes{local[0], local[1], local[2], 1};
    const std::array<std::uint32_t, 4> groups{2, 3, 2, 1};
    const std::array<std::uint32_t, 4> offsets{5, 0, 2, 0};
    std::vector<runtime::Number> values;
    for (std::uint32_t item = 0; item < 12 * local[0] * local[1] * local[2]; ++item) {
        const std::uint32_t row = item / (2 * local[0]);
        const std::array<std::uint32_t, 4> at{item % (2 * local[0]), row % (3 * local[1]), row / (3 * local[1]), 0};
        for (const int d : {0, 1, 2, 0, 1, 2, 3}) {
            for (const std::uint32_t value : {at[d] + offsets[d], at[d] % sizes[d], at[d] / sizes[d], offsets[d],
                                              groups[d] * sizes[d], sizes[d], groups[d], 3U}) {
                values.push_back(value);
            }
        }
    }
    return values;
}

TEST(WorkItems, IdsAreRightForEveryShapeOfGroup) {
    for (const isa::Extent local : {isa::Extent{1, 1, 1},
                                    {7, 1, 1},
                                    {40, 1, 1},
                                    {1, 20, 1},
                                    {16, 3, 1},
                                    {32, 2, 3},
                                    {8, 2, 5},
                                    {3, 5, 7},
                                    {2, 2, 2},
                                    {1, 16, 2},
                                    {5, 7, 6}}) {
        for (const bool has_barrier : {false, true}) {
            for (const isa::Guard& guard : {isa::Guard{}, isa::Guard{.local_size = local}}) {
                SCOPED_TRACE(fmt::format("{} x {} x {}, barrier {}, size known {}", local[0], local[1], local[2],
                                         has_barrier, guard.local_size.has_value()));
                const auto result = expect_runs_clean(ids_kernel(local, has_barrier), {.guards = {guard}});
                EXPECT_TRUE(values_of(result, "out") == expected_ids(local));
            }
        }
    }
}

TEST(WorkItems, StoresOfOthersAreSeenAfterABarrierDespiteRestrict) {
    expect_matches_pocl(KernelText{R"(
        int swap_with_neighbour(local int* restrict shelf, int value) {
            const int id = get_local_id(0), before = shelf[id ^ 1];
            barrier(CLK_LOCAL_MEM_FENCE);
            shelf[id] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            return before + shelf[id ^ 1];
        }
        kernel void pass_round(global int* restrict cells, global int* restrict out, local int* restrict shelf) {
            const int id = get_global_id(0);
            shelf[get_local_id(0)] = id;
            cells[id] = id;
            barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
            const int first = cells[id ^ 17];
            barrier(CLK_GLOBAL_MEM_FENCE);
            cells[id] = 3 * first;
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[id] = cells[id ^ 17] + 1000 * swap_with_neighbour(shelf, first);
        })",
                                   R"(global = [64]
                            local = [32]
                            args = { cells = { count = 64 }, out = { count = 64 }, shelf = { local = 32 } })"});
}

TEST(WorkItems, AGroupCopiesTogether) {
    expect_matches_pocl(KernelText{R"(
        kernel void copy(global const short3* in, global short3* out) {
            local short3 tile[50];
            event_t events[2];
            events[0] = async_work_group_copy(tile, in + 100 * get_group_id(0), 30, 0);
            events[1] = async_work_group_strided_copy(tile + 30, in, 20, 3, 0);
            prefetch(in, 4);
            wait_group_events(2, events);
            tile[get_local_id(1) * 6 + get_local_id(0)] += (short)1;
            barrier(CLK_LOCAL_MEM_FENCE);
            event_t done = async_work_group_strided_copy(out + get_group_id(0), tile, 50, 2, 0);
            wait_group_events(1, &done);
        })",
                                   R"(global = [12, 3]
                            local = [6, 3]
                            args = { in = { count = 200, fill = "iota" }, out = { count = 100 } })"});
}

}  // namespace
}  // namespace qpulab::testing
