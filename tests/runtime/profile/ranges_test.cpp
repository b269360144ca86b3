#include "runtime/profile/ranges.h"

#include "compiler/assembler/assembler.h"
#include "tests/runtime/profile/specimen.h"

namespace qpulab::testing {
namespace {

TEST(Ranges, DrawsEachRegistersLifeBesideTheListing) {
    using Kind = isa::Storage::Kind;
    isa::Program program = assembler::assemble("mov ra1, 1\nmov r0, 2\nadd r0, r0, 1\nnop\nadd r1, r0, ra1").program;
    isa::DebugInfo& debug = program.kernels[0].variants[0].debug;
    debug.lines.clear();
    debug.live_ranges = {{7, {{{1, 3, {Kind::file_a, 1}}}, {{3, 5, {Kind::file_a, 1}}, true}}},
                         {8, {{{2, 5, {Kind::accumulator, 0}}}}}};
    debug.variables = {{.name = "total", .pieces = {{0, 4, {2, 4, {Kind::file_a, 1}}}}}};
    EXPECT_THAT(profile::ranges_listing(program, {}), AllOf(ContainsRegex("r a\n A  B r  0 1\n"
                                                                          " 0  0 0    \\^ +(mov|ldi) ra1[^\n]*\n"
                                                                          " 1  0 0  \\^ \\| [^\n]*\n"
                                                                          " 1  0 1\\* x \\| [^\n]*\n"
                                                                          " 1  0 1\\* \\| : +nop[^\n]*\n"
                                                                          " 1  0 1\\* v v "),
                                                            ContainsRegex("%7 +0008 +0020 +4 +2 +ra1 +total\n")));
}

TEST(Ranges, PressurePeaksWhereTheCompilerSaysItDoes) {
    for (const char* name : {"chacha20", "mandelbrot", "sgemm_tiled"}) {
        const runtime::LaunchFile launch = runtime::read_launch_file(bench_launch(name));
        const isa::Variant variant =
            runtime::load_program(launch, runtime::options_for(launch, {})).program.kernels[0].variants[0];
        isa::RegisterCounts peak;
        for (const isa::RegisterCounts& live : profile::pressure_of(variant)) {
            peak = {std::max(peak.a, live.a), std::max(peak.b, live.b), std::max(peak.accumulators, live.accumulators)};
        }
        EXPECT_EQ(peak.a, variant.peak_registers->a) << name;
        EXPECT_EQ(peak.b, variant.peak_registers->b) << name;
        EXPECT_EQ(peak.accumulators, variant.peak_registers->accumulators) << name;
    }
}

TEST(Ranges, AreEmittedForSourcesAndStoredProgramsButNotForAssembly) {
    const Specimen assembly("nop");
    const std::string stored = assembly.folder.path("k.qprog");
    ASSERT_THAT(qpulab({"compile", bench_launch("mandelbrot"), "-o", stored}), Succeeds());
    const ProcessResult direct = qpulab({"compile", bench_launch("mandelbrot"), "--emit", "ranges"});
    EXPECT_THAT(direct.out, AllOf(HasSubstr("# mandelbrot.cl:"), HasSubstr("For masks")));
    EXPECT_EQ(qpulab({"compile", stored, "--emit", "ranges"}).out, direct.out);
    EXPECT_THAT(qpulab({"compile", assembly.path, "--emit", "ranges"}), RefusesWith("only our compiler records"));
}

}  // namespace
}  // namespace qpulab::testing
