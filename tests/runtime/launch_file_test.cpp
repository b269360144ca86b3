#include "runtime/launch/launch_file.h"

#include <random>

#include "runtime/data/npy.h"
#include "runtime/launch/arguments.h"
#include "runtime/load_program.h"
#include "tests/oracle/process.h"
#include "tests/runtime/helpers.h"

namespace qpulab::runtime {
namespace {

using ParameterKind = isa::Parameter::Kind;

LaunchFile launch_of(const std::string& text) { return parse_launch_file("source = 'k.cl'\n" + text, "dir/k.toml"); }

std::string launch_error(const std::string& text) {
    return error_of([&] { return launch_of(text); });
}

/// For a kernel whose one parameter is `x`. The text begins on line 3.
Arguments arguments_of(const std::string& text, const isa::DataType& element,
                       ParameterKind kind = ParameterKind::global_pointer) {
    return read_arguments(launch_of("[args]\n" + text), {.name = "k", .parameters = {{"x", kind, element}}});
}

Bytes buffer_of(const std::string& text, const isa::DataType& element) {
    return arguments_of(text, element).buffers.at(0).bytes;
}

std::string argument_error(const std::string& text, const isa::DataType& element,
                           ParameterKind kind = ParameterKind::global_pointer) {
    return error_of([&] { return arguments_of(text, element, kind); });
}

TEST(LaunchFile, ReadsTheRangeAndFindsTheSourceBesideItself) {
    const LaunchFile file = launch_of("kernel = 'f'\nglobal = [48, 6]\nlocal = [4, 3]\noffset = [0, 5]");
    EXPECT_EQ(file.source, "dir/k.cl");
    EXPECT_EQ(file.kernel, "f");
    EXPECT_EQ(file.range->dimensions, 2);
    EXPECT_THAT(file.range->global, ElementsAre(48, 6, 1));
    EXPECT_THAT(*file.range->local, ElementsAre(4, 3, 1));
    EXPECT_THAT(file.range->offset, ElementsAre(0, 5, 0));
}

TEST(LaunchFile, PointsAtWhatIsWrong) {
    EXPECT_EQ(launch_error("globl = [4]"), "dir/k.toml:2:1: error: unknown key 'globl'; did you mean 'global'?");
    EXPECT_EQ(launch_error("global = [4, 0]"),
              "dir/k.toml:2:14: error: 'global' must be a whole number from 1 to 2147483647, not 0");
    EXPECT_EQ(launch_error("global = [50]\nlocal = [12]"),
              "dir/k.toml:3:9: error: the local size, 12, does not divide the global size, 50");
    EXPECT_EQ(launch_error("global = [16, 17]\nlocal = [16, 17]"),
              "dir/k.toml:3:9: error: a work-group may have at most 256 work-items, not 16 x 17");
    EXPECT_THAT(launch_error("global = [4, 4]\nlocal = [4]"), HasSubstr("as many dimensions as 'global'"));
    EXPECT_THAT(launch_error("global = [1, 1, 1, 1]"), HasSubstr("one to three dimensions"));
    EXPECT_THAT(launch_error("global = [2000000000, 2000000000, 2000000000]"), HasSubstr("at most 2147483647"));
    EXPECT_THAT(launch_error("kernel = 3"), HasSubstr("'kernel' must be text in quotes, not a number"));
    EXPECT_THAT(launch_error("global = [4"), StartsWith("dir/k.toml:2:"));
    EXPECT_THAT(error_of([] { return parse_launch_file("", "k.toml"); }), HasSubstr("names no program"));
}

TEST(LaunchFile, PutsTheCallersOptionsAfterItsOwn) {
    const LaunchFile file = launch_of(R"(options = "-D N=4 -O1  -I inc '-DS=a b' -DM=1"
                                         global = [24]
                                         local = [12])");
    const compiler::Options own = options_for(file, {});
    EXPECT_EQ(own.level, 1);
    EXPECT_THAT(own.build_options, ElementsAre("-DN=4", "-Idir/inc", "-DS=a b", "-DM=1"));
    EXPECT_THAT(own.guards, ElementsAre(isa::Guard{{{12, 1, 1}}, true}));

    const compiler::Options overridden = options_for(file, {.build_options = {"-O3", "-DN=8"}});
    EXPECT_EQ(overridden.level, 3);
    EXPECT_THAT(overridden.build_options, ElementsAre("-Idir/inc", "-DS=a b", "-DM=1", "-DN=8"));
}

TEST(Arguments, FillsEachScalarAndLeavesPadding) {
    EXPECT_EQ(buffer_of("x = { count = 2, fill = 'iota' }", type("int3")), bytes_of<int>({0, 1, 2, 0, 3, 4, 5, 0}));
    EXPECT_EQ(buffer_of("x = { count = 1, fill = 7 }", type("float2")), bytes_of<float>({7, 7}));
    EXPECT_EQ(buffer_of("x = { count = 2 }", type("short")), bytes_of<short>({0, 0}));
    EXPECT_EQ(buffer_of("x = { count = 258, fill = 'iota' }", type("uchar")).back(), 1);
}

TEST(Arguments, DrawsRandomValuesSeededByTheParametersPosition) {
    const isa::Kernel kernel{.parameters = {{"n", ParameterKind::value, type("int")},
                                            {"f", ParameterKind::global_pointer, type("float")},
                                            {"i", ParameterKind::constant_pointer, type("int")}}};
    const Arguments arguments = read_arguments(launch_of(R"([args]
        i = { count = 2, fill = "random", min = -5, max = 5 }
        f = { count = 1, fill = "random", min = -1, max = 3 }
        n = 0)"),
                                               kernel);
    std::mt19937 second(2);
    std::mt19937 third(3);
    EXPECT_EQ(arguments.buffers[0].bytes, bytes_of({static_cast<float>(-1 + 4.0 * second() / 4294967296.0)}));
    EXPECT_EQ(arguments.buffers[1].bytes,
              bytes_of({static_cast<int>(third() % 11) - 5, static_cast<int>(third() % 11) - 5}));
}

TEST(Arguments, DrawsOverTheWholeRangeOfAType) {
    EXPECT_EQ(buffer_of("x = { count = 1, fill = 'random', min = 0, max = 4294967295 }", type("uint")),
              bytes_of({1791095845U}));
    EXPECT_EQ(buffer_of("x = { count = 1, fill = 'random' }", type("ulong")), bytes_of({1791095845UL}));
}

TEST(Arguments, TakesValuesFlatOrByElement) {
    EXPECT_EQ(buffer_of("x = { values = [1, 2.0, 3, 4] }", type("int2")), bytes_of<int>({1, 2, 3, 4}));
    EXPECT_EQ(buffer_of("x = [[1, 2], [3, 4]]", type("int2")), bytes_of<int>({1, 2, 3, 4}));
    EXPECT_EQ(buffer_of("x = ['0xffffffffffffffff']", type("ulong")), Bytes(8, 0xff));
}

TEST(Arguments, LaysOutAStructByFieldName) {
    const Arguments arguments = arguments_of("x = { at = [0.0, 2], tag = 9 }", item_type(), ParameterKind::value);
    EXPECT_EQ(std::get<Bytes>(arguments.parameters[0]), bytes_of<int>({9, 0, 0, 0x40000000}));
    EXPECT_THAT(argument_error("x = { tag = 9 }", item_type(), ParameterKind::value),
                HasSubstr("no value for the field 'at'"));
    EXPECT_THAT(argument_error("x = { tga = 9 }", item_type(), ParameterKind::value), HasSubstr("did you mean 'tag'?"));
}

TEST(Arguments, CountsLocalMemoryInElements) {
    const Arguments arguments = arguments_of("x = { local = 48 }", type("float4"), ParameterKind::local_pointer);
    EXPECT_EQ(std::get<LocalArgument>(arguments.parameters[0]).size, 768);
}

TEST(Arguments, ReadsRawAndNumPyFiles) {
    const testing::ScratchFolder folder;
    const std::string raw = folder.write("données.bin", "\x01\x02\x03\x04");
    const std::string array = folder.write("x.npy", encode_npy({"x", type("int"), bytes_of<int>({5})}));
    EXPECT_EQ(buffer_of("x.file = '" + raw + "'", type("short")), bytes_of<short>({0x0201, 0x0403}));
    EXPECT_EQ(buffer_of("x.file = '" + array + "'", type("short")), bytes_of<short>({5}));
    EXPECT_THAT(argument_error("x.file = '" + raw + "'", type("long")), HasSubstr("needs a multiple of 8"));
}

TEST(Arguments, PointsAtWhatIsWrong) {
    const auto error = [](const std::string& text) { return argument_error(text, type("uchar")); };
    EXPECT_EQ(error("x = [1, 256]"), "dir/k.toml:3:9: error: 256 is outside the range of uchar, 0 to 255");
    EXPECT_EQ(error("X = [1]"), "dir/k.toml:3:1: error: unknown argument 'X'; did you mean 'x'?");
    EXPECT_EQ(error(""), "dir/k.toml:2:1: error: [args] has no value for the parameter 'x' of kernel 'k'");
    EXPECT_THAT(error("x = 3"), HasSubstr("'x' must be a buffer"));
    EXPECT_THAT(error("x = { fill = 3 }"), HasSubstr("needs a 'count'"));
    EXPECT_THAT(error("x = { count = 1, fill = 'rnadom' }"), HasSubstr("did you mean 'random'?"));
    EXPECT_THAT(error("x = { count = 1, max = 3 }"), HasSubstr("only with fill = \"random\""));
    EXPECT_THAT(error("x = { count = 1, fill = 'random', min = 4, max = 3 }"), HasSubstr("above the 'max'"));
    EXPECT_THAT(error("x = { count = 3, values = [1] }"), HasSubstr("'count' is 3, but 1 elements"));
    EXPECT_THAT(error("x = { fill = 1, values = [1] }"), HasSubstr("not both"));
    EXPECT_THAT(error("x = { file = 'absent.npy' }"), HasSubstr("3:14: error: there is no file 'dir/absent.npy'"));
    EXPECT_THAT(error("x = [1]\n[expect]\nx = [1, 2]"), HasSubstr("2 elements are expected"));
    EXPECT_THAT(error("x = [1]\n[expect]\nx = { ulp = 2 }"), HasSubstr("say what is expected"));
    EXPECT_THAT(argument_error("x = { count = 500000000 }", type("float16")), HasSubstr("a buffer may have at most"));
}

TEST(Arguments, ReadsTolerances) {
    const Arguments arguments =
        arguments_of("x = [1, 2]\n[expect]\nx = { fill = 3, ulp = 4, abs = 1, rel = 0.5 }", type("float"));
    const Expectation& expectation = arguments.expectations.at(0);
    EXPECT_EQ(expectation.bytes, bytes_of<float>({3, 3}));
    EXPECT_THAT(expectation.tolerance, ::testing::FieldsAre(4, 1.0, 0.5, false));
}

TEST(AssemblyArguments, GivesEachProgramItsUniforms) {
    const Arguments arguments = read_assembly_arguments(launch_of(R"(
        uniforms = ["out", "$index", "$count", -1, 2.5]
        [args]
        unused = { type = "uchar", count = 1 }
        out = { type = "uint4", count = 2 })"),
                                                        3);
    ASSERT_EQ(arguments.uniforms.size(), 3);
    const auto& words = arguments.uniforms[2];
    EXPECT_EQ(arguments.buffers[std::get<BufferIndex>(words[0]).index].bytes.size(), 32);
    EXPECT_EQ(std::get<std::uint32_t>(words[1]), 2);
    EXPECT_EQ(std::get<std::uint32_t>(words[2]), 3);
    EXPECT_EQ(std::get<std::uint32_t>(words[3]), 0xffffffff);
    EXPECT_EQ(std::get<std::uint32_t>(words[4]), 0x40200000);
}

TEST(AssemblyArguments, TakesAListForEachProgram) {
    const auto error = [](const std::string& text) {
        return error_of([&] { return read_assembly_arguments(launch_of(text), 1); });
    };
    EXPECT_EQ(read_assembly_arguments(launch_of("uniforms = [[1], [2, 3]]"), 1).uniforms.at(1).size(), 2);
    EXPECT_THAT(error("qpus = 3\nuniforms = [[1], [2]]"), HasSubstr("2 lists of uniforms for 3 QPUs"));
    EXPECT_THAT(error("uniforms = ['$indx']"), HasSubstr("did you mean '$index'?"));
    EXPECT_THAT(error("args.x = { count = 1 }"), HasSubstr("must give its type"));
}

}  // namespace
}  // namespace qpulab::runtime
