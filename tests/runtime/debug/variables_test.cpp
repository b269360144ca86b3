#include "tests/runtime/debug/debugged.h"

namespace qpulab::debug {
namespace {

TEST(Variables, AreThoseOfTheWorkItemThatMetTheCondition) {
    for (const int level : {0, 2}) {
        Session session(bench_build("mandelbrot", {.level = level}));
        session.set_stops({{bench_line("mandelbrot", 14), "item == (21, 17) && n == 1"}}, {});
        const Stop stop = session.run(forwards);
        EXPECT_THAT(stop.message, HasSubstr("work-item (21, 17) in lane 5"));
        const Frame frame(session.build(), session.present().machine(), session.focus());
        EXPECT_EQ(value_of(frame, "cx", 5), -2.21875 + 21 * 0.0625);
        EXPECT_EQ(value_of(frame, "n", 5), 1);
        EXPECT_EQ(value_of(frame, "cy", 5), -1.21875 + 17 * 0.0625);
    }
}

TEST(Variables, ALineIsNotHitByLanesThatAreMaskedOff) {
    Debugged debugged("k.cl", R"(kernel void k(global int *out) {
    int id = get_global_id(0);
    if (id == 37)
        out[id] = id * id;
})",
                      "global = [64]\nargs.out = { count = 64 }", {.compilation = {.level = 0}});
    debugged.session.set_stops({{debugged.line(4)}}, {});
    EXPECT_EQ(debugged.session.run(forwards).lane, 5);
    const Frame frame = debugged.frame();
    EXPECT_EQ(std::ranges::count_if(frame.lanes(), &Frame::Lane::is_active), 1);
    EXPECT_EQ(frame.lanes()[6].item, (isa::Extent{38, 0, 0}));
}

TEST(Variables, ALineIsNotHitInADelaySlotThatWasFilledFromIt) {
    Debugged debugged("k.cl", R"(kernel void k(global int *out, int x) {
    int id = get_global_id(0);
    while (x != 1)
        x = x * 5 + 2 * id & 62;
    out[id] = x + 3;
})",
                      "global = [16]\nargs = { out = { count = 16 }, x = 0 }", {.simulation = {.max_cycles = 4000}});
    const CodeMap& code = debugged.session.build().code;
    for (const std::uint32_t at : code.beginnings_of(debugged.line(5))) {
        for (std::uint32_t before = std::max(at, 3U) - 3; before < at; ++before) {
            EXPECT_FALSE(isa::decode(debugged.session.build().variant.code[before]).is_branch());
        }
    }
    EXPECT_FALSE(code.beginnings_of(debugged.line(5)).empty());
}

TEST(Variables, AStepOverABarrierStaysWithItsWorkItemsInAGroupOf256) {
    Debugged debugged("k.cl", R"(kernel void k(global int *out) {
    local int shared[256];
    int id = get_local_id(0);
    shared[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = shared[255 - id];
})",
                      "global = [256]\nlocal = [256]\nargs.out = { count = 256 }", {.compilation = {.level = 0}});
    for (const std::uint32_t item : {20, 250}) {
        debugged.session.seek(0);
        debugged.session.set_stops({{debugged.line(4), fmt::format("item == {}", item)}}, {});
        const unsigned lane = debugged.session.run(forwards).lane.value();
        while (debugged.current_line() != 6) {
            ASSERT_EQ(debugged.session.step_line(forwards).reason, Reason::step);
            ASSERT_EQ(debugged.frame().lanes()[lane].item, (isa::Extent{item, 0, 0}));
        }
        EXPECT_EQ(value_of(debugged.frame(), "id", lane), item);
    }
}

TEST(Variables, AreReadFromPrivateLocalAndConstantMemory) {
    const std::string source = R"(constant short table[3] = {5, -6, 7};
kernel void k(global int *out) {
    local int shared[32];
    uchar own[300];
    int id = get_local_id(0);
    for (int i = 0; i < 300; ++i) own[i] = i + id;
    shared[id] = 100 + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = own[out[id]] + shared[31 - id] + table[id % 3];
})";
    for (const int level : {0, 2}) {
        Debugged debugged("k.cl", source, "global = [32]\nlocal = [32]\nargs.out = { count = 32 }",
                          {.compilation = {.level = level}});
        debugged.session.set_stops({}, {{MemoryPlace{"out", 4 * 20, 4}}});
        ASSERT_EQ(debugged.session.run(forwards).reason, Reason::write);
        EXPECT_EQ(debugged.session.build().variant.guard.local_in_vpm, level == 2);
        EXPECT_EQ(value_of(debugged.frame(), "own[201]", 4), 221);
        EXPECT_EQ(value_of(debugged.frame(), "shared[17]", 0), 117);
        EXPECT_EQ(value_of(debugged.frame(), "table[1]", 0), -6);
    }
}

TEST(Variables, AreReadWhereverTheyAreSpilled) {
    constexpr int count = 90;
    std::string source = "kernel void k(global int *out) {\nint id = get_global_id(0);\n";
    for (int i = 0; i < count; ++i) source += fmt::format("int v{0} = out[{0}] + id; ", i);
    source += "\nout[id] = 0;\nout[id + 16] = 0";
    for (int i = 0; i < count; ++i) source += fmt::format(" + v{}", i);
    Debugged debugged("k.cl", source + ";\n}", "global = [16]\nargs.out = { count = 128, fill = 'iota' }",
                      {.compilation = {.level = 0}});
    debugged.session.run_to(debugged.line(4), forwards);
    const Frame frame = debugged.frame();
    std::set<isa::Storage::Kind> kinds;
    for (const isa::Variable* variable : frame.variables()) {
        if (!variable->name.starts_with('v')) continue;
        EXPECT_EQ(value_of(frame, variable->name, 9), std::stoi(variable->name.substr(1)) + 9) << variable->name;
        kinds.insert(frame.storage_of(*variable, {}).value().kind);
    }
    EXPECT_THAT(kinds, ::testing::IsSupersetOf({isa::Storage::Kind::file_a, isa::Storage::Kind::private_memory}));
}

}  // namespace
}  // namespace qpulab::debug
