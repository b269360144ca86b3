#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "runtime/run.h"
#include "support/files.h"
#include "tests/isa/vc4c_writer.h"

namespace qpulab::runtime {
namespace {

using test::Vc4cWriter;

class Vc4c : public ::testing::Test {
protected:
    using Words = std::vector<std::uint32_t>;

    void SetUp() override { std::filesystem::create_directories(folder); }
    void TearDown() override { std::filesystem::remove_all(folder); }

    /// Stores r0 at the address in r1, and ends.
    static std::string store_and_end() {
        return "mov r2, qpu_num\nshl r2, r2, 7\nldi r3, vdw_setup_0(1, 16, dma_h32(0, 0))\nadd r2, r2, r3\nldi r3, "
               "vpm_setup(1, 1, "
               "h32(0))\n"
               "add vw_setup, r3, qpu_num\nmov vpm, r0\nmov vw_setup, r2\nmov vw_addr, r1\nread vw_wait\nldi irq, "
               "1\nthrend\nnop\nnop";
    }

    /// Puts `count` uniforms in the lanes of r0, from lane `first`.
    static std::string gather(int first, int count) {
        return ".rep i, " + std::to_string(count) + "\nsub.setf -, elem_num, i + " + std::to_string(first) +
               "\nmov.ifz r0, unif\n.endr\n";
    }

    [[nodiscard]] RunResult run(const Vc4cWriter& module, const std::string& settings,
                                const std::string& source = "") const {
        write_file(folder / "module.out", module.binary());
        LaunchFile launch = parse_launch_file("source = 'module.out'\n" + settings, folder / "launch.toml");
        if (!source.empty()) {
            write_file(folder / "source.cl", source);
            launch.replaced_source = folder / "source.cl";
        }
        return run_launch(launch);
    }

    [[nodiscard]] std::string error_of(const Vc4cWriter& module, const std::string& settings,
                                       const std::string& source = "") const {
        return test::input_error([&] { (void)run(module, settings, source); });
    }

    static Words words_at(const RunResult& result, std::size_t first, std::size_t count) {
        EXPECT_FALSE(result.report.failed());
        Words words(count);
        std::memcpy(words.data(), &result.buffers.at(0).bytes.at(first * 4), count * 4);
        return words;
    }

    const std::filesystem::path folder =
        std::filesystem::path(::testing::TempDir()) / ("qpulab-vc4c-" + std::to_string(std::random_device()()));
    const Vc4cWriter::Parameter out{"out", "uint*", Vc4cWriter::global_pointer};
};

TEST_F(Vc4c, AKernelThatLoopsOverItsGroupsStartsOnceOnEachQpu) {
    const Vc4cWriter module{.parameters = {out},
                            .implicit_uniforms = 0x1c03f,
                            .assembly = gather(0, 6) + "mov r1, qpu_num\nshl r1, r1, 6\nadd r1, r1, unif\n" +
                                        gather(6, 3) + store_and_end()};
    const RunResult result = run(module, "global = [8, 9]\nlocal = [2, 3]\n[args]\nout = { count = 192 }");
    EXPECT_EQ(result.report.qpus_used(), 6U);
    EXPECT_EQ(words_at(result, 16, 9), (Words{2, 0x010302, 0x001, 4, 3, 1, 4, 3, 1}));
    EXPECT_EQ(words_at(result, 80, 3), (Words{2, 0x010302, 0x201}));
}

TEST_F(Vc4c, AnyOtherStartsOnceForEachGroupOfTwelve) {
    const Vc4cWriter module{
        .parameters = {out},
        .implicit_uniforms = 0x44,
        .assembly =
            "mov r1, unif\nmul24 r2, unif, 12\nadd r0, r1, r2\nshl r1, r0, 6\nadd r1, r1, unif\n" + store_and_end()};
    const RunResult result = run(module, "global = [36]\n[args]\nout = { count = 576 }");
    for (std::uint32_t item = 0; item < 36; ++item) EXPECT_EQ(words_at(result, item * 16, 1), Words{item});
}

TEST_F(Vc4c, ValuesTakeAWordForEachComponent) {
    const Vc4cWriter module{.parameters = {out,
                                           {"c", "char3", 4},
                                           {"u", "ushort", 2},
                                           {"l", "long", 8},
                                           {"t", "int*", Vc4cWriter::local_pointer | Vc4cWriter::in_vpm}},
                            .assembly = "mov r1, unif\n" + gather(0, 7) + store_and_end()};
    const RunResult result = run(
        module,
        "global = [1]\n[args]\nout = { count = 16 }\nc = [1, -2, 3]\nu = 65535\nl = 0x500000004\nt = { local = 4 }");
    EXPECT_EQ(words_at(result, 0, 7), (Words{1, 0xfffffffe, 3, 65535, 4, 5, 0}));
}

TEST_F(Vc4c, TheDataSegmentAndTheUniformsHaveAddresses) {
    const Vc4cWriter module{
        .parameters = {out},
        .implicit_uniforms = 0x3001,
        .data = {0x0000002a00000000},
        .assembly = "read unif\nadd t0s, unif, 4\nmov r1, unif\nmov unif_addr, unif\nldtmu0\nnop\nadd r0, r4, unif\n" +
                    store_and_end()};
    EXPECT_EQ(words_at(run(module, "global = [1, 1, 1]\n[args]\nout = { count = 16 }"), 0, 1), Words{42 + 3});
}

TEST_F(Vc4c, AStructTakesItsLayoutFromTheSource) {
    Vc4cWriter module{.parameters = {out, {"p", "Pair", 8 | Vc4cWriter::by_value}},
                      .assembly = "mov r1, unif\nadd t0s, unif, 4\nldtmu0\nmov r0, r4\n" + store_and_end()};
    const std::string settings = "global = [1]\n[args]\nout = { count = 16 }\np = { a = 1, b = 77 }";
    const std::string source =
        "typedef struct { char a; int b; } Pair;\nkernel void kernel_one(global uint* out, Pair p) { *out = p.b; }";
    EXPECT_EQ(words_at(run(module, settings, source), 0, 1), Words{77});
    EXPECT_THAT(error_of(module, settings), ::testing::HasSubstr("does not say what 'Pair' is"));
    module.parameters[1].bits += 4;
    EXPECT_THAT(error_of(module, settings, source),
                ::testing::HasSubstr("VC4C gives 'Pair' 12 bytes, but in OpenCL C it has 8"));
}

TEST_F(Vc4c, AGroupMustFitTheQpusAndTheKernel) {
    EXPECT_THAT(error_of({}, "global = [32]\nlocal = [16]"), ::testing::HasSubstr("a group cannot have 16"));
    EXPECT_THAT(error_of({.required_size = 4}, "global = [8]\nlocal = [2]"),
                ::testing::HasSubstr("requires groups of 4 x 1 x 1"));
    EXPECT_THAT(error_of({.required_size = 4}, "global = [6]"), ::testing::HasSubstr("do not divide"));
    EXPECT_EQ(run({.implicit_uniforms = 0x1c000}, "global = [64]").report.qpus_used(), 8U);
}

}  // namespace
}  // namespace qpulab::runtime
