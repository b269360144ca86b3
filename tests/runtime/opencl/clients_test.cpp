// Programs that others wrote, from Debian's packages. A test is skipped if its package is not installed.

#include <filesystem>

#include "tests/oracle/process.h"
#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

ProcessResult run_client(std::vector<std::string> words) {
    // A sanitizer's runtime has to be there from the start. What these programs leak is not our concern.
    if (const std::string runtime = QPULAB_SANITIZER_RUNTIME; !runtime.empty()) {
        words.insert(words.begin(), {"LD_PRELOAD=" + runtime, "LSAN_OPTIONS=detect_leaks=0"});
    }
    words.insert(words.begin(), {"env", "OCL_ICD_VENDORS=" QPULAB_ICD, "PYOPENCL_NO_CACHE=1"});
    return run_process(words);
}

/// A program of piglit's, or a file for its program tester.
class Piglit : public ::testing::TestWithParam<const char*> {};

TEST_P(Piglit, Passes) {
    const std::string root = QPULAB_PIGLIT;
    if (!std::filesystem::exists(root)) GTEST_SKIP() << "the package piglit is not installed";
    const std::string test = GetParam();
    const ProcessResult result = test.find('/') != std::string::npos
                                     ? run_client({root + "/bin/cl-program-tester", root + "/" + test})
                                     : run_client({root + "/bin/cl-" + test});
    EXPECT_THAT(result.out, HasSubstr(R"(PIGLIT: {"result": "pass" })")) << result.err;
}

std::string piglit_test_name(const ::testing::TestParamInfo<const char*>& test) {
    std::string name = std::filesystem::path(test.param).stem();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name;
}

// All but the four that docs/opencl-device.md accounts for.
INSTANTIATE_TEST_SUITE_P(
    Api, Piglit,
    ::testing::Values("api-build-program", "api-compile-program", "api-create-buffer", "api-create-command-queue",
                      "api-create-context", "api-create-context-from-type", "api-create-image", "api-create-kernel",
                      "api-create-kernels-in-program", "api-create-program-with-binary",
                      "api-create-program-with-source", "api-create-sampler", "api-enqueue-copy-buffer",
                      "api-enqueue-copy-buffer-rect", "api-enqueue-fill-buffer", "api-enqueue-map-buffer",
                      "api-enqueue-migrate-mem-objects", "api-enqueue-read_write-buffer", "api-get-command-queue-info",
                      "api-get-context-info", "api-get-device-ids", "api-get-event-info", "api-get-kernel-arg-info",
                      "api-get-kernel-info", "api-get-kernel-work-group-info", "api-get-mem-object-info",
                      "api-get-platform-ids", "api-get-platform-info", "api-get-program-build-info",
                      "api-get-program-info", "api-link-program", "api-retain_release-command-queue",
                      "api-retain_release-context", "api-retain_release-event", "api-retain_release-kernel",
                      "api-retain_release-mem-object", "api-retain_release-program", "api-set-kernel-arg",
                      "api-unload-compiler"),
    piglit_test_name);

INSTANTIATE_TEST_SUITE_P(
    Programs, Piglit,
    ::testing::Values("custom-buffer-flags", "program-max-work-item-sizes", "program-predefined-macros",
                      "tests/cl/program/build/macro-definitions-with-values.cl",
                      "tests/cl/program/build/fail/increment-float.cl", "tests/cl/program/execute/calls-struct.cl",
                      "tests/cl/program/execute/global-offset.cl", "tests/cl/program/execute/local-memory.cl",
                      "tests/cl/program/execute/scalar-arithmetic-long.cl", "tests/cl/program/execute/switch-case.cl",
                      "tests/cl/program/execute/builtin/atomic/atomic_add-local.cl",
                      "generated_tests/cl/builtin/int/builtin-char-mad_sat-1.0.generated.cl",
                      "generated_tests/cl/vload/vload-short-global.cl",
                      "generated_tests/cl/store/store-uchar16-local.program_test"),
    piglit_test_name);

TEST(OpenClClient, ClinfoGetsEveryAnswer) {
    if (!std::filesystem::exists("/usr/bin/clinfo")) GTEST_SKIP() << "the package clinfo is not installed";
    const ProcessResult result = run_client({"clinfo"});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("VideoCore IV"));
    EXPECT_THAT(result.out, ::testing::Not(HasSubstr(": error ")));
}

TEST(OpenClClient, PyOpenClComputesArraysReductionsAndScans) {
    if (!std::filesystem::exists("/usr/lib/python3/dist-packages/pyopencl"))
        GTEST_SKIP() << "the package python3-pyopencl is not installed";
    const ScratchFolder cache;
    const ProcessResult result = run_client({"XDG_CACHE_HOME=" + cache.path(), "/usr/bin/python3",
                                             QPULAB_SOURCE_DIR "/tests/runtime/opencl/pyopencl_client.py"});
    EXPECT_EQ(result.out, "arrays\nreductions\nscans\n") << result.err;
}

TEST(OpenClClient, ClblastPassesItsTestsOfAxpyAndDot) {
    if (!std::filesystem::exists("/usr/bin/clblast_test_xaxpy"))
        GTEST_SKIP() << "the package clblast-tests is not installed";
    for (const char* program : {"clblast_test_xaxpy", "clblast_test_xdot"}) {
        const ProcessResult result = run_client({program});
        EXPECT_EQ(result.status, 0) << result.out;
        EXPECT_THAT(result.out, ::testing::ContainsRegex("[1-9][0-9]* test.s. passed"));
    }
}

}  // namespace
}  // namespace qpulab::testing
