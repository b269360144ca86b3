#include <qpulab/qpulab.h>

#include <array>
#include <future>
#include <numeric>

#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::ThrowsMessage;

constexpr const char* bench = QPULAB_SOURCE_DIR "/kernels/bench/";
constexpr const char* add_source =
    "kernel void add(global const float* from, global float* to, uchar more) {\n"
    "    to[get_global_id(0)] = from[get_global_id(0)] + more;\n"
    "}";

auto throws(const std::string& text) { return ThrowsMessage<Error>(HasSubstr(text)); }

TEST(Library, ReportsWhatTheCommandLineDoes) {
    const std::string source = std::string(bench) + "saxpy.cl";
    std::vector<float> y(3072);
    const Launch launch{.global = {3072}, .arguments = {2.5, std::vector<float>(3072), y}};
    const Report report =
        run(compile_file(source, {.options = {"-O3"}, .disable = {"pair-alus"}}), launch, {.board = "pi3", .qpus = 8});
    const auto document = json_of(qpulab({"run", std::string(bench) + "saxpy.toml", "--json", "-O3", "--disable",
                                          "pair-alus", "--board", "pi3", "--qpus", "8"}));
    EXPECT_EQ(report.cycles, document["cycles"]);
    EXPECT_EQ(report.seconds, document["seconds"]);
    EXPECT_EQ(report.code.at("instructions"), document["code"]["instructions"]);
    EXPECT_EQ(report.executed, document["executed"].get<Report::Counts>());
    EXPECT_EQ(report.stalls, document["stalls"].get<Report::Counts>());
    EXPECT_EQ(report.counters, document["counters"].get<Report::Counts>());
}

TEST(Library, PassesVectorsStructsAndLocalMemory) {
    const Program program = compile(R"(
        typedef struct { int base; short step; } Line;
        kernel void unused() {}
        kernel void reverse(global int* out, Line line, int2 scale, local int* tile) {
            const int i = get_local_id(0);
            tile[i] = (line.base + line.step * (int)get_global_id(0)) * scale.y;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0) - 1] = tile[1 - i];
            if (get_global_id(0) == 1) printf("%d\n", scale.x);
        })");
    struct Line {
        int base;
        short step;
    };
    std::array<int, 4> out{};
    const Report report = run(program,
                              {.kernel = "reverse",
                               .global = {4},
                               .local = {2},
                               .offset = {1},
                               .arguments = {out, Line{100, -1}, std::array{7, 2}, Local{2}}},
                              {.check = true});
    EXPECT_TRUE(report.passed) << report;
    EXPECT_THAT(out, ElementsAre(196, 198, 192, 194));
    EXPECT_EQ(report.printed, "7\n");
}

TEST(Library, TakesOneVectorTwiceAsOneBuffer) {
    const Program program = compile("kernel void k(global int* a, global int* b) { *a = 1; *b += 2; *a *= 5; }");
    std::vector<int> one{0};
    std::vector<int> other{0};
    EXPECT_TRUE(run(program, {.global = {1}, .arguments = {one, other}}).passed);
    EXPECT_EQ(one[0], 5);
    EXPECT_TRUE(run(program, {.global = {1}, .arguments = {std::as_const(one), one}}).passed);
    EXPECT_EQ(one[0], 15);
}

TEST(Library, KeepsTemporariesAndLeavesConstDataAlone) {
    const std::vector<float> untouched(16);
    std::vector<float> to(16);
    const Program program = compile(add_source);
    const Launch launch{.global = {16}, .arguments = {std::vector<float>(16, 4), to, 3}};
    EXPECT_TRUE(run(program, launch).passed);
    EXPECT_THAT(to, Each(7));
    EXPECT_TRUE(run(program, {.global = {16}, .arguments = {untouched, std::vector<float>(16), 3}}).passed);
    const Report report = run(program, {.global = {16}, .arguments = {to, untouched, 3}});
    EXPECT_FALSE(report.passed);
    EXPECT_THAT(report.text, HasSubstr("changed 'to', which was given as const"));
    EXPECT_THAT(untouched, Each(0));
}

TEST(Library, ReadsIncludedFilesOnlyWhileCompiling) {
    std::optional<Program> program;
    {
        const ScratchFolder folder;
        folder.write("n.h", "#warning old\n#define N 6");
        program = compile_file(folder.write("k.cl", "#include \"n.h\"\nkernel void k(global int* a) { *a = N * M; }"),
                               {.options = {"-DM=7"}});
    }
    std::array<int, 1> out{};
    EXPECT_TRUE(run(*program, {.global = {1}, .arguments = {out}}).passed);
    EXPECT_EQ(out[0], 42);
    EXPECT_THAT(program->warnings(), HasSubstr("n.h:1:2: warning: old"));
}

TEST(Library, PutsAKernelsFailureInTheReport) {
    std::vector<float> from(64);
    std::vector<float> to(16);
    const Report report = run(compile(add_source), {.global = {64}, .arguments = {from, to, 0}});
    EXPECT_FALSE(report.passed);
    const Diagnostic& fault = report.diagnostics.at(0);
    EXPECT_EQ(std::tuple(fault.is_error, fault.kind, fault.line), std::tuple(true, "out-of-bounds", 2U));
    EXPECT_THAT(report.text, HasSubstr(fault.message));

    const Program endless = assemble(":again\nbrr -, r:again\nnop\nnop\nnop");
    EXPECT_EQ(run(endless, {}, {.max_cycles = 1000}).diagnostics.at(0).kind, "cycle-limit");
}

TEST(Library, NamesWhatIsWrongWithALaunch) {
    const Program program = compile(add_source);
    std::vector<float> data(16);
    const auto with = [&](const std::vector<Argument>& arguments) {
        return [=] { (void)run(program, {.global = {16}, .arguments = arguments}); };
    };
    EXPECT_THAT(with({data}), throws("kernel 'add' takes 3"));
    EXPECT_THAT(with({std::vector<double>(16), data, 0}),
                throws("'from': the kernel takes float, but is given 64-bit"));
    EXPECT_THAT(with({std::vector<int>(16), data, 0}), throws("32-bit integers"));
    EXPECT_THAT(with({std::vector<char>(6), data, 0}), throws("needs a multiple of 4"));
    EXPECT_THAT(with({std::vector<float>(), data, 0}), throws("it has 0 bytes"));
    EXPECT_THAT(with({1, data, 0}), throws("give a vector or a span"));
    EXPECT_THAT(with({data, data, data}), throws("give a number"));
    EXPECT_THAT(with({data, data, 256}), throws("argument 'more'"));
    EXPECT_THAT(with({data, std::span(data).subspan(4), 0}), throws("partly overlaps 'from'"));

    EXPECT_THAT([&] { (void)run(program, {.kernel = "ad"}); }, throws("did you mean 'add'"));
    EXPECT_THAT([&] { (void)run(program, {}); }, throws("'global' must have one to three dimensions"));
    EXPECT_THAT([&] { (void)run(program, {.global = {1UL << 32}}); }, throws("'global' must be from 1"));
    EXPECT_THAT(([&] { (void)run(program, {.global = {16}, .local = {5}}); }), throws("does not divide"));
    EXPECT_THAT([&] { (void)run(program, {}, {.qpus = 13}); }, throws("from 1 to 12"));
    EXPECT_THAT([&] { (void)run(program, {}, {.board = "pi4"}); }, throws("has another GPU"));
    EXPECT_THAT([] { (void)run(assemble("nop"), {.global = {1}}); }, throws("give it 'uniforms'"));
    EXPECT_THAT([] { (void)compile("kernel void k() { x; }"); }, throws("<input>:1:19: error:"));
    EXPECT_THAT([] { (void)compile(add_source, {.disable = {"pair-alu"}}); }, throws("'pair-alus'"));
    EXPECT_THAT([] { (void)load("k.cl"); }, throws("compile_file()"));
}

TEST(Library, TakesSizesAndArgumentsAsCallersHaveThem) {
    Program program;
    EXPECT_THAT([&] { (void)run(program, {}); }, throws("no kernel"));
    program = compile(R"(kernel void k(global float* rows, float3 v, int mode) {
        rows[get_global_id(1) * get_global_size(0) + get_global_id(0)] = v.z + mode; })");
    enum class Mode : std::uint8_t { second = 2 };
    float rows[2][3] = {};
    int width = 3;
    const std::vector<Argument> arguments{rows, std::array{1.F, 2.F, 3.F}, Mode::second};
    EXPECT_TRUE(run(program, {.global = {width, std::size(rows)}, .arguments = arguments}, {.qpus = width}).passed);
    EXPECT_THAT(rows[1], Each(5));
    EXPECT_THAT(run(program, {.global = width, .arguments = arguments}).text, HasSubstr("3 work-items"));
    EXPECT_THAT(run(program, {.global = std::vector{2, 3}, .arguments = arguments}).text, HasSubstr("2 x 3"));
    EXPECT_THAT([&] { (void)run(program, {.global = -width}); }, throws("not -3"));
}

TEST(Library, RefusesDataOfAnotherLayout) {
    const Program program = compile(R"(typedef struct { float sum; int count; } Pair;
        kernel void pairs(global Pair* p) {}
        kernel void triples(global float3* p) {}
        kernel void bytes(global uchar4* p) {})");
    const auto give = [&](const std::string& kernel, const Argument& argument) {
        return [=] { (void)run(program, {.kernel = kernel, .global = 1, .arguments = {argument}}); };
    };
    struct Pair {
        float sum;
        int count;
    };
    struct Longer {
        std::array<Pair, 2> pairs;
    };
    EXPECT_NO_THROW(give("pairs", std::vector<Pair>(4))());
    EXPECT_NO_THROW(give("triples", std::vector<std::array<float, 4>>(4))());
    EXPECT_NO_THROW(give("bytes", std::vector<std::array<std::uint8_t, 4>>(4))());
    EXPECT_THAT(give("pairs", Pair{}), throws("std::span(&it, 1)"));
    EXPECT_THAT(give("pairs", std::vector<Longer>(4)), throws("has 8 bytes, but each item that is given has 16"));
    EXPECT_THAT(give("triples", std::vector<std::array<float, 3>>(4)), throws("given has 12"));
    EXPECT_THAT(give("triples", std::vector<std::array<int, 4>>(4)), throws("32-bit integers"));
    EXPECT_THAT(give("bytes", std::vector<std::array<std::uint8_t, 3>>(4)), throws("given has 3"));
}

TEST(Library, SkipsAByteOrderMark) { EXPECT_TRUE(run(assemble("\xef\xbb\xbfnop; thrend\r\nnop\r\nnop"), {}).passed); }

TEST(Library, LoadsStoredPrograms) {
    const ScratchFolder folder;
    ASSERT_THAT(qpulab({"compile", folder.write("add.cl", add_source), "-o", folder.path("add.qprog")}), Succeeds());
    std::vector<float> data(20, 1);
    EXPECT_TRUE(run(load(folder.path("add.qprog")), {.global = {20}, .arguments = {data, data, 2}}).passed);
    EXPECT_THAT(data, Each(3));

    constexpr std::uint64_t nop = 0x100009e7'009e7000;
    constexpr std::uint64_t end = 0x300009e7'009e7000;
    EXPECT_EQ(run(from_instructions(std::array{end, nop, nop}), {}, {.untimed = true}).cycles, 12U);
}

TEST(Library, GivesEachProgramItsUniforms) {
    std::vector<unsigned> out(32);
    std::vector<unsigned> coefficients(8);
    std::iota(coefficients.begin(), coefficients.end(), 0);
    const Report report = run(load(QPULAB_SOURCE_DIR "/kernels/assembly/uniforms.qasm"),
                              {.uniforms = {{out, 0, coefficients}, {out, 1, coefficients}}});
    EXPECT_TRUE(report.passed) << report;
    EXPECT_EQ(out[2], 1 * 4 + 2 * 2 + 3);
    EXPECT_EQ(out[18], 4 * 8 + 5 * 4 + 6 * 2 + 7);
}

TEST(Library, LetsThreadsShareAProgram) {
    const Program program = compile(add_source);
    const auto add = [&](std::size_t count) {
        std::vector<float> data(count, 1);
        (void)run(program, {.global = {count}, .arguments = {data, data, count}});
        return data;
    };
    auto other = std::async(std::launch::async, add, 200);
    EXPECT_THAT(add(7), Each(8));
    EXPECT_THAT(other.get(), Each(201));
}

}  // namespace
}  // namespace qpulab::testing
