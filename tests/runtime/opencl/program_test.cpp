#include <pthread.h>

#include <array>

#include "compiler/compiler.h"
#include "isa/program_file.h"
#include "support/files.h"
#include "tests/oracle/process.h"
#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

struct OpenClProgram : WithHost {
    static std::string binary_of(cl_program built) {
        std::string bytes(query<size_t>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES), 0);
        char* target = bytes.data();
        EXPECT_CL(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof target, static_cast<void*>(&target), nullptr));
        return bytes;
    }

    cl_program from_binary(const std::string& bytes, cl_int expected = CL_SUCCESS) {
        const size_t size = bytes.size();
        const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
        cl_program made =
            clCreateProgramWithBinary(context, 1, &device, &size, &data, Gives(expected), Gives(expected));
        return made == nullptr ? nullptr : keep(made, clReleaseProgram);
    }

    cl_program compiled(const char* source) {
        cl_program object = program(source);
        cl_program header = program("inline int twice(int n) { return 2 * n; }\nint f(int);\nextern constant int c;");
        const char* name = "lib/shared.h";
        EXPECT_CL(clCompileProgram(object, 0, nullptr, "", 1, &header, &name, nullptr, nullptr)) << log_of(object);
        return object;
    }

    cl_program linked(const std::vector<cl_program>& inputs, const char* options = "", cl_int expected = CL_SUCCESS) {
        return keep(clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr,
                                  Gives(expected)),
                    clReleaseProgram);
    }

    static cl_int build(cl_program subject, const std::string& options = "") {
        return clBuildProgram(subject, 0, nullptr, options.c_str(), nullptr, nullptr);
    }

    static constexpr const char* caller =
        "#include \"lib/shared.h\"\nkernel void k(global int* out) { *out = twice(f(c)); }";
    static constexpr const char* callee = "#include <lib/shared.h>\nint f(int n) { return twice(n) + 1; }";
};

TEST_F(OpenClProgram, EveryErrorComesFromTheBuildWithItsPosition) {
    const std::map<const char*, const char*> causes{
        {"\nkernel void k() { nonsense; }", "undeclared"},
        {"\nkernel void k(global double* out) { *out = 1; }", "double"},
        {"\nkernel void k(image2d_t image) {}", "image"},
        {"\nint f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int* a) { *a = f(*a); }", "recursion"},
        {"\nint f(); kernel void k(global int* a) { *a = f(); }", "not defined"},
        {"\nextern constant int c; kernel void k(global int* a) { *a = c; }", "not defined"},
        {"\nkernel void k(global int* a) { int t[100000]; t[a[0]] = 1; *a = t[a[1]]; }", "__private"},
        {"\nkernel void k(global float* a) { _Float16 h = a[0]; a[1] = h * h; }", "'half'"},
        {"\nkernel void k(global int* a) { if (*a) __builtin_trap(); }", "trap"},
    };
    for (const auto& [source, cause] : causes) {
        cl_program faulty = program(source);
        EXPECT_EQ(build(faulty), CL_BUILD_PROGRAM_FAILURE) << source;
        EXPECT_THAT(log_of(faulty), ::testing::AllOf(HasSubstr(".cl:2:"), HasSubstr(cause)));
        clCreateKernel(faulty, "k", Gives(CL_INVALID_PROGRAM_EXECUTABLE));
    }
}

TEST_F(OpenClProgram, EachStringMayBeAFileAsAnEditorSavedIt) {
    const auto from_files = [&](const std::string& first, const std::string& second) {
        std::array texts{first.data(), second.data()};
        const std::array sizes{first.size(), second.size()};
        return keep(clCreateProgramWithSource(context, 2, texts.data(), sizes.data(), Gives()), clReleaseProgram);
    };
    const std::string mark = "\xef\xbb\xbf";
    cl_program marked = from_files(mark + "#define N 7\r\n", mark + "kernel void k(global int* out) { *out = N; }");
    ASSERT_EQ(build(marked), CL_SUCCESS) << log_of(marked);
    EXPECT_THAT(result_of(kernel_of(marked)), ElementsAre(7));

    for (const char* utf16_mark : {"\xff\xfe", ""}) {
        cl_program wide = from_files(utf16_mark + std::string("/\0/\0k\0", 6), "\n");
        EXPECT_EQ(build(wide), CL_BUILD_PROGRAM_FAILURE);
        EXPECT_THAT(log_of(wide), HasSubstr("UTF-16"));
    }
}

TEST_F(OpenClProgram, BuildsDeepExpressionsOnAThreadWithLittleStack) {
    auto run = [&] {
        std::string sum = "1";
        for (int term = 1; term < 5000; ++term) sum += "+n";
        const std::string source = "kernel void k(global int* out) { int n = *out + 1; *out = " + sum + "; }";
        EXPECT_THAT(result_of(kernel(source.c_str())), ElementsAre(5000));
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    const auto start = [](void* work) -> void* {
        (*static_cast<decltype(run)*>(work))();
        return nullptr;
    };
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, start, &run), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

TEST_F(OpenClProgram, ReadsOptionsAsAShellWould) {
    const ScratchFolder folder;
    std::filesystem::create_directory(folder.path("a b"));
    (void)folder.write("a b/n.h", "#define N 100\n");
    const std::string options = "-I \"" + folder.path("a b") + R"(" -D SUM="1 + 2"  -DTEXT=\"abc\" -DC='\n' -O1)";
    const char* source = "#include \"n.h\"\nkernel void k(global int* out) { *out = N + SUM + sizeof TEXT + C; }";
    EXPECT_THAT(result_of(kernel(source, options.c_str())), ElementsAre(117));

    cl_program other = program("");
    EXPECT_EQ(build(other, "-cl-mad-enabel"), CL_INVALID_BUILD_OPTIONS);
    EXPECT_THAT(log_of(other), HasSubstr("-cl-mad-enable"));
}

TEST_F(OpenClProgram, IsBuiltAgainOnlyWhileItHasNoKernels) {
    cl_program twice = program("kernel void j() {} kernel void k(global int* out) { *out = N; }");
    EXPECT_CL(build(twice, "-DN=1"));
    EXPECT_EQ(query_text(clGetProgramInfo, twice, CL_PROGRAM_KERNEL_NAMES), "j;k");
    cl_kernel first = clCreateKernel(twice, "k", Gives());
    EXPECT_THAT(result_of(first), ElementsAre(1));
    EXPECT_EQ(build(twice, "-DN=2"), CL_INVALID_OPERATION);
    EXPECT_CL(clReleaseKernel(first));
    EXPECT_CL(build(twice, "-DN=2"));
    EXPECT_THAT(result_of(kernel_of(twice)), ElementsAre(2));
}

TEST_F(OpenClProgram, ABinaryRunsAndADamagedOneIsRefused) {
    cl_program original = program("kernel void k(global int* out) { *out = N; }");
    EXPECT_CL(build(original, "-DN=5"));
    const std::string bytes = binary_of(original);
    cl_program loaded = from_binary(bytes);
    EXPECT_CL(build(loaded));
    EXPECT_EQ(binary_of(loaded), bytes);
    EXPECT_THAT(result_of(kernel_of(loaded)), ElementsAre(5));

    for (const size_t place : {size_t{3}, size_t{17}, bytes.size() / 2, bytes.size() - 1}) {
        std::string changed = bytes;
        changed[place] ^= 1;
        from_binary(changed, CL_INVALID_BINARY);
        from_binary(bytes.substr(0, place), CL_INVALID_BINARY);
    }
}

TEST_F(OpenClProgram, ABinaryOfVersion1StillRuns) {
    cl_program loaded = from_binary(read_file(QPULAB_SOURCE_DIR "/tests/formats/version-1/opencl.binary"));
    EXPECT_CL(build(loaded));
    EXPECT_EQ(result_of(kernel_of(loaded), 3), counting(3, 7));
}

TEST_F(OpenClProgram, ABinaryOfALaterVersionSaysSo) {
    ::testing::internal::CaptureStderr();
    from_binary("qpulab binary 99\n", CL_INVALID_BINARY);
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("has format version 99"));
}

TEST_F(OpenClProgram, ACompiledProgramFileIsABinary) {
    const compiler::Source source{"k.cl",
                                  "kernel void k(global int* out) { out[get_global_id(0)] = get_global_id(0); }"};
    cl_program loaded = from_binary(isa::to_program_file(compiler::compile(source, {}).output));
    EXPECT_CL(build(loaded));
    EXPECT_EQ(result_of(kernel_of(loaded), 50), counting(50));
}

TEST_F(OpenClProgram, LinksObjectsAndLibrariesAlsoFromTheirBinaries) {
    cl_program library =
        from_binary(binary_of(linked({compiled(callee), compiled("constant int c = 10;")}, "-create-library")));
    EXPECT_EQ(query<cl_uint>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
              CL_PROGRAM_BINARY_TYPE_LIBRARY);
    EXPECT_THAT(result_of(kernel_of(linked({from_binary(binary_of(compiled(caller))), library}))), ElementsAre(42));
}

TEST_F(OpenClProgram, ALinkThatFailsSaysWhy) {
    EXPECT_THAT(log_of(linked({compiled(caller)}, "", CL_LINK_PROGRAM_FAILURE)),
                HasSubstr("'f' is declared but not defined"));
    EXPECT_THAT(log_of(linked({compiled(callee), compiled(callee)}, "", CL_LINK_PROGRAM_FAILURE)),
                HasSubstr("multiply defined"));
    cl_program only_text = program(callee);
    clLinkProgram(context, 0, nullptr, "", 1, &only_text, nullptr, nullptr, Gives(CL_INVALID_OPERATION));
}

}  // namespace
}  // namespace qpulab::testing
