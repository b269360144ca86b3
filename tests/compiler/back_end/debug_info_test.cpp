#include <gmock/gmock.h>

#include <set>

#include "compiler/compiler.h"
#include "runtime/debug_state.h"
#include "runtime/run.h"

namespace qpulab::testing {
namespace {

const compiler::Source collatz{"collatz.cl", R"(kernel void collatz(global uint* out) {
    uint id = get_global_id(0);
    uint n = id + 1;
    uint steps = 0;
    while (n != 1) {
        if (n & 1)
            n = 3 * n + 1;
        else
            n >>= 1;
        steps += 1;
    }
    out[id] = steps;
})"};

std::vector<isa::Residence> places_of(const isa::DebugInfo& debug, const std::string& name) {
    std::vector<isa::Residence> places;
    for (const auto& piece : std::ranges::find(debug.variables, name, &isa::Variable::name)->pieces)
        places.push_back(piece.residence);
    return places;
}

/// All that `n` ever is for one work-item.
std::set<std::uint32_t> orbit(std::uint32_t n) {
    std::set<std::uint32_t> seen{n};
    while (n != 1) seen.insert(n = n % 2 == 1 ? 3 * n + 1 : n / 2);
    return seen;
}

class DebugInfoAtLevel : public ::testing::TestWithParam<int> {};

TEST_P(DebugInfoAtLevel, SaysWhichWorkItemEachLaneHoldsAndWhereItsVariablesAre) {
    const auto program = compiler::compile(collatz, {.level = GetParam()}).output;
    const auto file = runtime::parse_launch_file("source = 'k.cl'\nglobal = [40]\nargs.out = { count = 40 }", "k.toml");
    runtime::PreparedLaunch launch = prepare_launch(file, program, {.qpus = 1});
    const isa::DebugInfo& debug = launch.variant().debug;
    std::set<std::uint32_t> ids_seen;
    std::size_t values_seen = 0;
    while (launch.machine.step() == emulator::Status::running) {
        const emulator::QpuView qpu = launch.machine.qpu(0);
        const runtime::DebugState state(qpu, debug, launch.dispatch);
        const auto items = state.active_items();
        const auto id = state.read(places_of(debug, "id"));
        const auto n = state.read(places_of(debug, "n"));
        ASSERT_TRUE(!n || state.tiles_left()) << "at " << qpu.pc;
        for (std::uint32_t lane = 0; items && lane < 16; ++lane) {
            if (!(*items)[lane]) continue;
            const std::uint32_t item = (*items)[lane]->front();
            ASSERT_EQ(id ? (*id)[lane] : item, item) << "at " << qpu.pc;
            ASSERT_TRUE(!n || orbit(item + 1).contains((*n)[lane])) << "at " << qpu.pc;
            if (id) ids_seen.insert(item);
            values_seen += n ? 1 : 0;
        }
    }
    EXPECT_THAT(ids_seen, ::testing::IsSupersetOf({1, 15, 16, 31, 32, 39}));
    EXPECT_GT(values_seen, 500);
}

TEST_P(DebugInfoAtLevel, GivesEveryInstructionALineAndMarksWhatLivesOnlyForMasks) {
    const isa::Variant variant = compiler::compile(collatz, {.level = GetParam()}).output.kernels[0].variants[0];
    ASSERT_EQ(variant.debug.lines.size(), variant.code.size());
    std::set<std::uint32_t> lines;
    for (const isa::SourceLine& line : variant.debug.lines) lines.insert(line.line);
    EXPECT_THAT(lines, ::testing::IsSupersetOf({1, 5, 10, 12}));
    EXPECT_FALSE(lines.contains(0));
    EXPECT_EQ(variant.debug.files, std::vector<std::string>{"collatz.cl"});

    std::set<std::pair<isa::Storage, std::uint32_t>> taken;
    std::size_t for_masks = 0;
    for (const isa::LiveRange& range : variant.debug.live_ranges) {
        for (const auto& [residence, only_for_masks] : range.segments) {
            for (std::uint32_t at = residence.begin; at < residence.end; ++at)
                EXPECT_TRUE(taken.emplace(residence.storage, at).second);
            for_masks += only_for_masks ? 1 : 0;
        }
    }
    EXPECT_GT(for_masks, 0);
}

TEST_P(DebugInfoAtLevel, HasNothingLiveBeforeTheFirstInstruction) {
    const isa::Variant variant = compiler::compile(collatz, {.level = GetParam()}).output.kernels[0].variants[0];
    for (const isa::LiveRange& range : variant.debug.live_ranges) {
        for (const auto& segment : range.segments) EXPECT_GT(segment.residence.begin, 0) << range.value;
    }
}

INSTANTIATE_TEST_SUITE_P(Levels, DebugInfoAtLevel, ::testing::Values(0, 2));

TEST(DebugInfo, NeverChangesTheCode) {
    const isa::Variant direct = compiler::compile(collatz, {}).output.kernels[0].variants[0];
    // The text has no variables, and without its positions no lines.
    std::string text = compiler::compile_to_machine_ir(collatz, {.stop_after = "select"}).output;
    for (std::size_t at = 0; (at = text.find(" @", at)) != std::string::npos;) text.erase(at, text.find('\n', at) - at);
    const isa::Variant bare =
        compiler::compile({"k.mir", text, compiler::Language::machine_ir}, {}).output.kernels[0].variants[0];
    EXPECT_TRUE(bare.debug.variables.empty());
    EXPECT_EQ(bare.code, direct.code);
}

}  // namespace
}  // namespace qpulab::testing
