// What a newcomer meets: init, help, slips of the keyboard, pictures, and files as editors save them.

#include <fmt/core.h>

#include <filesystem>
#include <regex>

#include "support/files.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

using namespace std::string_literals;

class FirstUse : public ::testing::Test {
protected:
    /// Runs `lines` as the rest of a launch file for a kernel that copies one buffer of `type` to another.
    [[nodiscard]] ProcessResult copy(const std::string& lines, std::vector<std::string> words = {},
                                     const std::string& type = "uchar") const {
        folder.write(
            "copy.cl",
            fmt::format("kernel void copy(global {0}* src, global {0}* dst) {{"
                        "  int i = get_global_id(1) * get_global_size(0) + get_global_id(0); dst[i] = src[i]; }}",
                        type));
        words.insert(words.begin(), {"run", folder.write("copy.toml", "source = 'copy.cl'\n" + lines)});
        return qpulab(words);
    }

    [[nodiscard]] std::vector<std::string> save_as(const std::string& format) const {
        return {"--save", folder.path("out"), "--save-as", format};
    }

    ScratchFolder folder;
};

TEST_F(FirstUse, InitDraftsALaunchThatRunsCleanlyForEachOfOurKernels) {
    for (const char* kernels : {"/kernels/bench", "/kernels/cases"}) {
        for (std::filesystem::path path :
             std::filesystem::directory_iterator(std::string(QPULAB_SOURCE_DIR) + kernels)) {
            if (path.extension() != ".cl") continue;
            std::vector<std::string> words{"init", path, "--force", "-o", folder.path("k.toml")};
            const std::string own = read_file(path.replace_extension(".toml"));
            const std::regex definition(R"(-D\w+=\w+)");
            words.insert(words.end(), std::sregex_token_iterator(own.begin(), own.end(), definition), {});
            ASSERT_THAT(qpulab(words), Succeeds()) << path;
            const ProcessResult result = qpulab({"run", folder.path("k.toml")});
            EXPECT_THAT(result, Succeeds()) << path;
            EXPECT_EQ(result.err, "") << path;
        }
    }
}

TEST_F(FirstUse, InitKeepsOptionsAndPathsRightFromAnotherFolder) {
    for (const char* name : {"it's é", "launches"}) create_folder(folder.path(name));
    folder.write("it's é/two.h", "#define TWO 2");
    const std::string source = folder.write("k.cl",
                                            "#include \"two.h\"\nkernel void a() {}\n"
                                            "kernel void b() { if (get_global_id(0) == 0) printf(TEXT, TWO); }");
    const std::string launch = folder.path("launches/b.toml");
    ASSERT_THAT(qpulab({"init", source, "--kernel", "b", "-o", launch, "-D", "TEXT=\"it's %d\"", "-I",
                        std::filesystem::relative(folder.path("it's é"))}),
                Succeeds());
    EXPECT_THAT(read_file(launch), StartsWith("source = \"../k.cl\"\n"));
    EXPECT_THAT(qpulab({"run", launch}).out, StartsWith("it's 2\n"));
    EXPECT_THAT(qpulab({"init", source, "-I", folder.path("it's é")}), RefusesWith("give it as -D NAME=VALUE"));
}

TEST_F(FirstUse, InitReplacesNothingUnasked) {
    const std::string source = folder.write("k.cl", "kernel void first() {} kernel void second() {}");
    const std::string launch = folder.write("k.toml", "mine");
    EXPECT_THAT(qpulab({"init", source}), RefusesWith("--force"));
    EXPECT_THAT(qpulab({"init", source, "--force", "-o", source}), RefusesWith("not a launch file"));
    EXPECT_THAT(qpulab({"init", source, "--force", "--kernel", "secnod"}), RefusesWith("did you mean 'second'?"));
    EXPECT_THAT(qpulab({"init", folder.write("caf\xe9.cl", read_file(source))}), RefusesWith("is not UTF-8"));
    EXPECT_THAT(qpulab({"init", source, "-o", "-"}).out, HasSubstr("kernel = \"first\""));
    EXPECT_EQ(read_file(launch), "mine");
    EXPECT_THAT(qpulab({"init", source, "--force"}).err, HasSubstr("'first' is the first of 2 kernels"));
    EXPECT_THAT(qpulab({"run", launch}), Succeeds());
}

TEST_F(FirstUse, ASourceWithNothingToRunSaysSo) {
    EXPECT_THAT(qpulab({"compile", folder.write("k.cl", ""), "--kernel", "k"}), RefusesWith("the source has none"));
    EXPECT_THAT(qpulab({"init", folder.write("k.cl", "struct s {}; kernel void k(global struct s* p) {}")}),
                RefusesWith("error: parameter 'p': the type struct s holds no data"));
}

TEST_F(FirstUse, InitGivesABufferRoomOnlyIfTheKernelNeedsIt) {
    const auto draft = [&](const std::string& index) {
        return qpulab(
            {"init", folder.write("k.cl", "kernel void k(global int* o) { o[" + index + "] = 1; }"), "-o", "-"});
    };
    EXPECT_THAT(draft("64 * get_global_id(1) + get_global_id(0)").out, HasSubstr("count = 4096,"));
    EXPECT_THAT(draft("65 * get_global_id(1) + get_global_id(0)").out, HasSubstr("count = 16384,"));
}

TEST_F(FirstUse, InitGivesTheRangeEachDimensionThatTheCodeAsksFor) {
    for (const std::string id : {"get_global_id", "get_group_id", "get_local_id"}) {
        const std::string source = folder.write("k.cl", "kernel void k(global int* o) { o[" + id + "(1)] = 1; }");
        EXPECT_THAT(qpulab({"init", source, "-o", "-"}).out, HasSubstr("global = [64, 64]\n")) << id;
    }
}

TEST_F(FirstUse, InitSaysWhenNoGuessRuns) {
    const ProcessResult result =
        qpulab({"init", folder.write("k.cl", "kernel void k(global int* o) { o[100000000] = 1; }")});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("no guess ran cleanly"), HasSubstr("out-of-bounds")));
    EXPECT_THAT(read_file(folder.path("k.toml")), HasSubstr("global = [64]"));
}

TEST_F(FirstUse, EachHelpHasAnExample) {
    const std::string help = qpulab({"--help"}).out;
    const std::regex command(R"(\n  ([a-z]+)   )");
    const std::vector<std::string> names(std::sregex_token_iterator(help.begin(), help.end(), command, 1), {});
    EXPECT_THAT(names, ::testing::IsSupersetOf({"init", "run", "bisect"}));
    for (const std::string& name : names)
        EXPECT_THAT(qpulab({name, "--help"}).out, HasSubstr("Example:\n  qpulab " + name));
}

TEST_F(FirstUse, SlipsAreNamedWithWhatWasMeant) {
    const std::string good = "global = [1]\n[args]\nsrc = [1]\ndst = [1]\n";
    for (const auto& [lines, message] : std::vector<std::pair<std::string, std::string>>{
             {"kernel = 'cpoy'\n" + good, "copy.toml:2:10: error: unknown kernel 'cpoy'; did you mean 'copy'?"},
             {"local_size = [1]\n" + good, "unknown key 'local_size'; did you mean 'local'?"},
             {good + "dts = [1]", "unknown argument 'dts'; did you mean 'dst'?"},
             {good + "local = [1]", "it must stand above [args]"},
             {good + "[expect]\ndst = { fill = 1, pixels = 'rbg' }", "did you mean 'rgb'?"},
             {good + "[expect]\ndst = { file = 'Copy.cl' }", "did you mean 'copy.cl'?"},
             {good + "[expect]\ndst = { file = \"data\\table.npy\" }", "write / between folders"},
             {good + "x = \"data\\x.npy\"", "write / between folders"},
             {good + "x = 2.5f", "write floats as"},
             {good + "x = 2,5", "a decimal mark is a point"},
             {good + "x = 0XFF", "write hexadecimal as"},
             {good + "x = random", "text needs quotes"},
             {good + "x = “random”", "curly quotes"},
             {good + "x = 1 // one", "a comment begins with #"},
             {good + "x = { count = 1,\nfill = 1 }", "on one line"},
             {good + "# caf\xe9\n", "save the file as UTF-8"},
         }) {
        EXPECT_THAT(copy(lines), RefusesWith(message)) << message;
    }
    EXPECT_THAT(copy(good, {"--disable", "unrol"}), RefusesWith("did you mean 'unroll-loops'?"));
    EXPECT_THAT(copy(good, {"-json"}), RefusesWith("did you mean '--json'?"));
    EXPECT_THAT(qpulab({"run", folder.path("cpy.toml")}), RefusesWith("did you mean 'copy.toml'?"));
}

TEST_F(FirstUse, APictureGoesThroughAKernelAndKeepsItsShape) {
    const std::string picture = "P5\n3 2\n255\n\0abcd\xff"s;
    folder.write("in.PGM", picture);
    const std::string lines = "global = [6]\n[args]\nsrc = { file = 'in.PGM' }\ndst = { count = 6 }\n";
    ASSERT_THAT(copy(lines, save_as("pgm")), Succeeds());
    EXPECT_EQ(read_file(folder.path("out/dst.pgm")), picture);
    ASSERT_THAT(copy(lines, save_as("png"), "float"), Succeeds());
    EXPECT_THAT(copy(lines + "[expect]\ndst = { file = 'out/dst.png' }"), Succeeds());
    EXPECT_THAT(copy(lines + "[expect]\ndst = { file = 'out/dst.png' }", save_as("png")),
                RefusesWith("would replace an input"));
}

TEST_F(FirstUse, APicturesWidthIsStatedOrGuessed) {
    const auto header = [&](const std::string& global, const std::string& keys, const std::string& type = "uchar") {
        const std::string name = keys.find("rgb") == std::string::npos ? "out/dst.pgm" : "out/dst.ppm";
        const std::string lines =
            fmt::format("global = [{}]\nargs.src = {{ count = 36 }}\nargs.dst = {{ count = 36{} }}", global, keys);
        EXPECT_THAT(copy(lines, save_as("pgm"), type), Succeeds());
        return read_file(folder.path(name));
    };
    EXPECT_THAT(header("36", ""), StartsWith("P5\n6 6\n"));
    EXPECT_THAT(header("9, 4", ""), StartsWith("P5\n9 4\n"));
    EXPECT_THAT(header("9, 4", "", "uchar16"), StartsWith("P5\n144 4\n"));
    EXPECT_THAT(header("9, 4", ", width = 2, pixels = 'rgb'"), StartsWith("P6\n2 6\n"));
}

TEST_F(FirstUse, AmbiguousDataIsRefusedWithItsCause) {
    const auto load = [&](const std::string& file, const std::string& bytes, const std::string& type,
                          const std::string& keys = "") {
        folder.write(file, bytes);
        return copy(fmt::format("global = [1]\nargs.src = {{ file = '{}'{} }}\nargs.dst = [0]", file, keys), {}, type);
    };
    EXPECT_THAT(load("red.ppm", "P3 1 1 255 255 0 0", "uchar"), RefusesWith("is in colour"));
    EXPECT_THAT(load("red.ppm", "P3 1 1 255 255 0 0", "uchar", ", pixels = 'grey'"), Succeeds());
    EXPECT_THAT(load("red.ppm", "P3 1 1 255 255 0 0", "float", ", pixels = 'packed'"), RefusesWith("32-bit integers"));
    EXPECT_THAT(load("x.CSV", "1,2\n", "int"), RefusesWith("a .csv file is not read"));
    EXPECT_THAT(load("x.txt", "1 2\n", "int"), RefusesWith("a .txt file is not read"));
    EXPECT_THAT(load("x.txt", "1 2\n", "uchar"), Succeeds());
    EXPECT_THAT(load("x.cvs", "1,2\n", "int"), RefusesWith("x.cvs' is text"));
    EXPECT_THAT(load("x.bin", "1,2\n", "int"), Succeeds());
    EXPECT_THAT(load("x.dat", std::string("1,2\0", 4), "int"), Succeeds());
    EXPECT_THAT(load("x.pmg", "P2 1 1 255 7", "uchar"), RefusesWith("x.pmg' is a picture"));
    EXPECT_THAT(load("x.jpg", "JFIF", "uchar"), RefusesWith("save it as PNG"));
}

TEST_F(FirstUse, TextGivesTheSameCodeHoweverItWasSaved) {
    const std::string source =
        folder.write("k.cl", "#define ADD(x) \\\n  (x + 5)\nkernel void k(global int* o) {\n*o = ADD(*o); }\n");
    folder.write("k.toml", "source = 'k.cl'\nglobal = [1]\n");
    folder.write("k.qasm", ".set five, 5\nmov r0, five\nnop\n");
    for (const char* name : {"k.ll", "k.mir", "k.hex"})
        ASSERT_THAT(qpulab({"compile", source, "-o", folder.path(name)}), Succeeds());
    const auto code_of = [](const std::string& path) { return qpulab({"compile", path, "--emit", "hex"}); };
    for (const auto& [extension, comment] :
         {std::pair("cl", "//"), {"toml", "#"}, {"qasm", "#"}, {"ll", ";"}, {"mir", "//"}, {"hex", "//"}}) {
        const std::string clean = folder.path("k."s + extension);
        const ProcessResult wanted = code_of(clean);
        ASSERT_THAT(wanted, Succeeds());
        std::string name = extension;
        for (char& c : name) c += 'A' - 'a';
        for (const char* line_end : {"\r\n", "\r"}) {
            const std::string text = fmt::format("\xef\xbb\xbf{0} größe 像\n{1}{0} end", comment, read_file(clean));
            const ProcessResult result =
                code_of(folder.write("é 像." + name, std::regex_replace(text, std::regex("\n"), line_end)));
            EXPECT_EQ(result.out, wanted.out) << name << result.err;
        }
    }
}

TEST(WrongKindOfName, IsRefusedWithWhatToGiveInstead) {
    const ScratchFolder folder;
    const std::string source = folder.write("k.cl", "kernel void k() {}");
    const std::string launch = folder.write("k.toml", "source = 'k.cl'\nglobal = [1]\n");
    EXPECT_THAT(qpulab({"bisect", source}), RefusesWith("'bisect' takes the launch file"));
    EXPECT_THAT(qpulab({"asm", source}), RefusesWith("'compile' takes it"));
    EXPECT_THAT(qpulab({"run", launch, "--save", folder.path("out.png")}), RefusesWith("--save-as png"));
    EXPECT_THAT(qpulab({"run", launch, "--save", folder.path("out")}), Succeeds());
}

}  // namespace
}  // namespace qpulab::testing
