// Input past each limit of docs/limits.md, with too little memory and time to do what it asks.

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

// A sanitiser reserves terabytes of addresses, and is slower.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define QPULAB_SANITISED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define QPULAB_SANITISED
#endif
#endif

#ifdef QPULAB_SANITISED
constexpr const char* caps = "ulimit -t 200";
#else
/// The GPU's memory takes 1 GiB of addresses, and the compiler's stack half as much, though little of either is used.
constexpr const char* caps = "ulimit -t 20 && ulimit -v 1600000";
#endif

std::string repeated(std::string_view text, std::size_t count) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) all += text;
    return all;
}

/// `pattern` for each number from 1 to `last`, as {0}, with the number before it as {1}.
std::string chain(int last, const char* pattern) {
    std::string all;
    for (int i = 1; i <= last; ++i) all += fmt::format(fmt::runtime(pattern), i, i - 1);
    return all;
}

std::string kernel(const std::string& body) {
    return "\nkernel void k(global int* p) { int x = p[0]; " + body + " }\n";
}

std::string nested_calls(std::size_t depth) { return kernel(repeated("M(", depth) + "x" + repeated(")", depth) + ";"); }

class Limits : public ::testing::Test {
protected:
    static ProcessResult capped(std::vector<std::string> words) {
        words.insert(words.begin(), {"sh", "-c", std::string(caps) + R"( && exec "$0" "$@")", QPULAB_PROGRAM});
        return run_process(words);
    }

    ProcessResult compile(const std::string& text, const char* name = "k.cl") {
        return capped({"compile", folder.write(name, text), "-o", folder.path("out.qprog")});
    }

    ProcessResult assemble(const std::string& text) { return capped({"asm", folder.write("k.qasm", text)}); }

    /// With a program that does nothing.
    ProcessResult launch(const std::string& text) {
        folder.write("end.qasm", "thrend\nnop\nnop\n");
        return capped({"run", folder.write("k.toml", "source = 'end.qasm'\n" + text)});
    }

    /// Takes no room on the disk.
    std::string file_of_size(const char* name, std::uintmax_t bytes) {
        std::filesystem::resize_file(folder.write(name, ""), bytes);
        return folder.path(name);
    }

    ScratchFolder folder;
};

TEST_F(Limits, OfTheSizeOfFiles) {
    for (const char* name : {"a.cl", "a.ll", "a.bc", "a.mir", "a.qasm", "a.hex", "a.qprog"}) {
        EXPECT_THAT(capped({"compile", file_of_size(name, (64 << 20) + 1)}), RefusesWith("the limit is 67108864"))
            << name;
    }
    const std::string huge = file_of_size("a.qcap", std::uintmax_t{3} << 30);
    EXPECT_THAT(capped({"run", huge}), RefusesWith("the limit is 1073741824"));
    EXPECT_THAT(capped({"bench", "--merge", huge}), RefusesWith("the limit is 1073741824"));
    EXPECT_THAT(launch(repeated("#", 8 << 20)), RefusesWith("at most 8388608 bytes"));
    EXPECT_THAT(capped({"asm", "/dev/zero"}), RefusesWith("it is a device"));
    EXPECT_THAT(run_process({"sh", "-c", R"(yes nop | "$0" asm /dev/stdin)", QPULAB_PROGRAM}),
                RefusesWith("the pipe has more than"));
}

TEST_F(Limits, OfIncludes) {
    ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
    file_of_size("huge.h", std::uintmax_t{3} << 30);
    folder.write("long.h", repeated(" ", 1 << 20));
    EXPECT_THAT(compile("#include \"pipe\""), RefusesWith("it is not a regular file"));
    EXPECT_THAT(compile("#include \"/dev/zero\""), RefusesWith("it is not a regular file"));
    EXPECT_THAT(compile("#include \"huge.h\""), RefusesWith("it has more than 67108864 bytes"));
    EXPECT_THAT(compile(repeated("#include \"long.h\"\n", 10'000)), RefusesWith("more than 67108864 bytes in all"));
    EXPECT_THAT(compile(repeated("#include \"k.cl\"\n", 2)), RefusesWith("nested too deeply"));
    EXPECT_THAT(compile("#if __INCLUDE_LEVEL__ < 50\n" + repeated("#include \"k.cl\"\n", 2) + "#endif\n"),
                RefusesWith("included more than 65536 times"));
}

TEST_F(Limits, OfMacros) {
    const auto is_too_much = RefusesWith("the source expands to more than 8388608 tokens");
    const std::string doubling = chain(50, "#define M{0} M{1} M{1}\n");
    EXPECT_THAT(compile("#define M0\n" + doubling + kernel("M50")), is_too_much);
    EXPECT_THAT(compile("#define M0 " + repeated("+1", 100) + "\n" + doubling + "#if M50\n#endif\n"), is_too_much);
    EXPECT_THAT(compile("#define M(a)" + repeated(" a", 1000) + nested_calls(5)), is_too_much);
    for (const std::string grown : {"a##a", "#a"}) {
        EXPECT_THAT(compile("#define M(a) P(a)\n#define P(a) " + grown + nested_calls(50)),
                    RefusesWith("more than 16384 bytes"));
    }
    EXPECT_THAT(compile("#define M(a) a" + nested_calls(257)), RefusesWith("nested more than 256 deep"));
    EXPECT_THAT(compile("#define M(a) a" + nested_calls(256)), Succeeds());
}

TEST_F(Limits, LeaveWhatMacrosMeanAlone) {
    EXPECT_THAT(compile(R"(
        #define TEXT(a) #a
        #define DROP(a) 0
        #define BOTH(a, b) (10 * b + a)
        #define JOIN(a, ...) a##0 __VA_OPT__(+) __VA_ARGS__
        _Static_assert(sizeof TEXT(__COUNTER__) == 12 && DROP(__COUNTER__) == 0, "neither is expanded");
        _Static_assert(BOTH(__COUNTER__, __COUNTER__) == 1, "they are expanded as they are used");
        _Static_assert(JOIN(1) == 10 && JOIN(1, JOIN(2)) == 30, "");)" +
                        kernel("")),
                Succeeds());
}

TEST_F(Limits, OfNestingInOpenClC) {
    EXPECT_THAT(compile(kernel("x = " + repeated("(", 1000))), RefusesWith("maximum of 256"));
    EXPECT_THAT(compile(kernel("x = " + repeated("!", 500'000) + "x;")), RefusesWith("nested too deeply"));
    EXPECT_THAT(compile("#if " + repeated("!", 5'000'000) + "1\n#endif\n"), RefusesWith("nested too deeply"));
    EXPECT_THAT(compile(kernel(repeated("if (1) ", 50'000) + ";")), RefusesWith("nested too deeply"));
    EXPECT_THAT(compile(kernel("x = x" + repeated("+x", 300'000) + ";")), RefusesWith("more than 524288 tokens"));
    EXPECT_THAT(compile(kernel(repeated("if (x) x = 0; else ", 1000) + ";")), Succeeds());
    EXPECT_THAT(compile("constant char table[] = {" + repeated("1,", 300'000) + "};" + kernel("")), Succeeds());
}

TEST_F(Limits, OfWhatAShortKernelAsksFor) {
    EXPECT_THAT(compile("constant int a[400000000] = {[399999999] = 1};"), RefusesWith("'a' takes 1600000000 bytes"));
    EXPECT_THAT(compile("constant char a[2000000000] = \"a\";"), RefusesWith("'a' takes 2000000000 bytes"));
    EXPECT_THAT(compile(kernel("int a[400000000]; a[x] = 1; p[0] = a[p[1]];")), RefusesWith("limit of 262144 bytes"));
    EXPECT_THAT(compile(kernel(repeated("\n#pragma unroll 1000\nfor (int i = 0; i < x; ++i)", 2) + "p[i] = x;")),
                RefusesWith("asks for 1000000 copies"));
    EXPECT_THAT(compile("typedef char S0;" + chain(30, "typedef struct {{ S{1} a, b; }} S{0};") +
                        "kernel void k(global S30* p) {}"),
                RefusesWith("the type 'S30' has more than 65536 parts"));
}

TEST_F(Limits, OfIntermediateCode) {
    EXPECT_THAT(compile("@g = global " + repeated("[1 x ", 3'000'000), "k.ll"),
                RefusesWith("nested more than 256 deep"));
    for (const char* type : {"<100000000 x i32>", "i1025"}) {
        const std::string text = fmt::format(
            "define spir_kernel void @k(ptr addrspace(1) %p) {{ store {} zeroinitializer, ptr addrspace(1) %p ret void "
            "}}",
            type);
        EXPECT_THAT(compile(text, "k.ll"), RefusesWith("may have at most 1024 b")) << type;
    }
    EXPECT_THAT(compile(std::string(60 << 20, ';'), "k.mir"), RefusesWith("more than 1048576 words"));
    EXPECT_THAT(compile("kernel k\nparameter p value " + repeated("array 1 ", 1000), "k.mir"),
                RefusesWith("nested too deeply"));
    EXPECT_THAT(compile("kernel k\nb0:\n%4000000000 = mov 0", "k.mir"), RefusesWith("is not a value"));
    EXPECT_THAT(compile(R"({"format": "qpulab-program", "kernels": )" + std::string(60 << 20, '['), "k.qprog"),
                RefusesWith("nested more than 256 deep"));
}

TEST_F(Limits, OfAssembly) {
    const std::string loops = ".rep i, 1000000\n.rep j, 1000000\n";
    EXPECT_THAT(assemble(".rep i, 1 << 30\n.endr"), RefusesWith("1048576"));
    EXPECT_THAT(assemble(loops + ".endr\n.endr"), RefusesWith("more than 16777216 tokens"));
    EXPECT_THAT(assemble(loops + "nop\n.endr\n.endr"), RefusesWith("more than 1048576 instructions"));
    EXPECT_THAT(assemble(".macro m\nm\nm\n.endm\nm"), RefusesWith("more than 256 deep"));
    EXPECT_THAT(assemble(".include \"k.qasm\""), RefusesWith("more than 32 deep"));
    EXPECT_THAT(assemble(std::string(60 << 20, ',')), RefusesWith("the line has more than 1048576 bytes"));
}

TEST_F(Limits, OfToml) {
    const std::string dotted = repeated("a.", 1'000'000) + "a";
    EXPECT_THAT(launch(dotted + " = 1"), RefusesWith("k.toml:2: error: this is nested more than 256 deep"));
    EXPECT_THAT(launch("a = " + repeated("[", 1000)), RefusesWith("nested more than 256 deep"));
    EXPECT_THAT(capped({"run", folder.path("k.toml"), "--board", folder.write("board.toml", "[" + dotted + "]")}),
                RefusesWith("nested more than 256 deep"));
    EXPECT_THAT(launch("uniforms = [" + repeated("1,", 2'000'000) + "]"),
                RefusesWith("more than 1048576 keys and values"));
    EXPECT_THAT(launch("[args]\n" + chain(5000, "a{0} = 1\n")), RefusesWith("at most 4096 keys"));
}

TEST_F(Limits, OfBuffersAndRanges) {
    file_of_size("huge.raw", 900 << 20);
    EXPECT_THAT(launch("args.a = { type = 'int16', count = 500000000 }"), RefusesWith("at most 536870912"));
    EXPECT_THAT(launch("args.a = { type = 'int', file = 'huge.raw' }"), RefusesWith("the limit is 536870912"));
    EXPECT_THAT(launch(chain(3, "args.a{0} = {{ type = 'char', count = 500000000, fill = 'random' }}\n")),
                RefusesWith("together, the buffers are larger"));
    EXPECT_THAT(launch("global = [2147483647, 2147483647, 2147483647]"), RefusesWith("at most 2147483647 work-items"));

    const std::string source =
        folder.write("k.cl", "typedef struct { char a[500000000]; } S; kernel void k(global S* p) {}");
    const std::string text = "source = 'k.cl'\nglobal = [1]\nargs.p = { count = 1 }";
    EXPECT_THAT(capped({"run", folder.write("s.toml", text)}), RefusesWith("types of at most 4194304"));
    EXPECT_THAT(capped({"init", source, "-o", folder.path("new.toml")}), RefusesWith("types of at most 4194304"));
}

TEST_F(Limits, OfWhatADataFileClaims) {
    const auto load = [&](const char* name, const std::string& bytes) {
        folder.write(name, bytes);
        return launch(fmt::format("args.a = {{ type = 'uchar', file = '{}' }}", name));
    };
    const auto npy = [](const std::string& shape) {
        const std::string header = "{'descr': '|u1', 'fortran_order': True, 'shape': (" + shape + ")}";
        return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + "data";
    };
    EXPECT_THAT(load("a.npy", npy("4294967295, 4294967295, 4294967295")), RefusesWith("cut short"));
    EXPECT_THAT(load("a.npy", npy(repeated("1,", 65))), RefusesWith("at most 64 dimensions"));
    EXPECT_THAT(load("a.pgm", "P5 4000000000 4000000000 255 a"), RefusesWith("the limit is 67108864 pixels"));
    EXPECT_THAT(load("a.pgm", "P2 8192 8192 65535 1"), RefusesWith("cut short"));
    using namespace std::string_literals;
    const std::string header = "\0\0\0\rIHDR\x77\x35\x94\x00\x77\x35\x94\x00\x08\x00\x00\x00\x00\x7e\x4b\x3b\xfa"s;
    EXPECT_THAT(load("a.png", "\x89PNG\r\n\x1a\n" + header + "\0\0\0\0IDAT"s),
                RefusesWith("the picture is 2000000000 x 2000000000"));
}

}  // namespace
}  // namespace qpulab::testing
