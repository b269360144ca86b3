#include <gmock/gmock.h>

#include "compiler/compiler.h"
#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

const std::vector<compiler::Options> with_and_without_selects{
    {.level = 0}, {.level = 2}, {.disabled_passes = {"form-selects", "unroll-loops"}}};

/// `body` works on `x`, which differs between work-items, and `u`, which does not. It leaves its result in `r`.
void expect_control_flow_right(const std::string& body) {
    expect_matches_pocl({"kernel void k(global const uint* in, global uint* out, uint u) {\n"
                         "    uint id = get_global_id(0), x = in[id], r = 1;\n" +
                             body + "\n    out[id] = r;\n}",
                         R"(global = [75]
                            args.in = { count = 75, fill = "random", min = 0, max = 1000 }
                            args.out = { count = 75, fill = 7 }
                            args.u = 5)"},
                        with_and_without_selects);
}

TEST(ControlFlow, UniformAndDivergentBranchesNestEitherWay) {
    expect_control_flow_right(R"(
        if (x & 1) {
            if (u > 3) r = in[(id + 1) % 75]; else r = 4;
            for (uint i = 0; i != u; ++i) r += in[i];
        } else if (u < 9) {
            if (x & 2) { if (x & 4) return; r = 8; }
            r *= 3;
        }
        if (x > 2000) for (uint i = 0; i != in[1000]; i += 2) r ^= i;)");
}

TEST(ControlFlow, LanesLeaveNestedLoopsByEveryKindOfExit) {
    expect_control_flow_right(R"(
        uint i, j = 0;
        for (i = 0; i < u + 3; ++i) {
            if ((x + i) % 5 == 0) continue;
            for (j = 0; j < x % 7; ++j) {
                r += i * j;
                if (r % 11 == 3) break;
                if (r % 13 == 4) goto done;
                if (r % 29 == 5) { out[id] = 1000 + j; return; }
                if (i == u) goto done;
            }
            if (i + 1 == u && (x & 8)) break;
        }
        r += 100000;
    done:
        r = r * 100 + i * 10 + j;)");
}

TEST(ControlFlow, AConstantThatLeavesByAUniformExitStillDiffersBetweenLanes) {
    expect_control_flow_right(R"(
        for (uint i = 0;; ++i) {
            if (x % 6 == i) {
                if (i & 1) { r = 10; break; }
                if (u == 5) { r = 20; break; }
            }
        }
        if (r == 10) r += in[3];)");
}

TEST(ControlFlow, SwitchesFallThroughAndLoopsHaveTwoEntries) {
    expect_control_flow_right(R"(
        switch (x % 6) {
            case 0: r = 5;
            case 1: r += 2; break;
            case 4: goto middle;
            default: r = u;
        }
    again:
        r = r * 3 + 1;
    middle:
        r ^= x;
        x /= 4;
        if (x != 0) goto again;)");
}

TEST(ControlFlow, AUniformLoopNeedsNoMask) {
    const auto text_for = [](const std::string& limit) {
        const std::string source =
            "kernel void k(global uint* out, uint u) { uint id = get_global_id(0), r = id;"
            "for (uint i = 0; i < " +
            limit + "; ++i) r = r * r + i; out[id] = r; }";
        return compiler::compile_to_machine_ir({"k.cl", source}, {}).output;
    };
    EXPECT_THAT(text_for("u"), ::testing::Not(::testing::HasSubstr(" keep ")));
    EXPECT_THAT(text_for("id"), ::testing::HasSubstr(" keep "));
}

TEST(ControlFlow, ALoopThatNeverEndsCompilesAndMeetsTheCycleLimit) {
    for (const int level : {0, 2}) {
        const compiler::Source source{
            "k.cl", "kernel void k(volatile global int* p) { if (p[get_global_id(0)] == 0) while (1) {} }"};
        const auto launch =
            runtime::parse_launch_file("source = 'k.cl'\nglobal = [16]\nargs.p = { count = 16 }", "k.toml");
        const auto program = compiler::compile(source, {.level = level, .verify_each = true}).output;
        const auto report = runtime::finish_launch(prepare_launch(launch, program, {.max_cycles = 20000})).report;
        ASSERT_EQ(report.diagnostics.size(), 1);
        EXPECT_EQ(report.diagnostics[0].kind, "cycle-limit");
    }
}

}  // namespace
}  // namespace qpulab::testing
