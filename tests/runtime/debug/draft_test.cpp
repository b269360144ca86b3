#include "runtime/launch/draft.h"
#include "tests/runtime/debug/debugged.h"

namespace qpulab::runtime {
namespace {

Report run_draft(const std::filesystem::path& source) {
    const std::string text = to_launch_file(draft_launch(read_kernels(source).front(), source.filename()));
    return run_launch(parse_launch_file(text, source.parent_path() / "draft.toml")).report;
}

TEST(Draft, RunsTheKernelsThatItWasMadeFor) {
    for (const std::string name :
         {"saxpy16", "mandelbrot", "transpose", "reduce_sum", "histogram", "sgemm_naive", "sobel"}) {
        EXPECT_FALSE(run_draft(QPULAB_SOURCE_DIR "/kernels/bench/" + name + ".cl").failed()) << name;
    }
}

TEST(Draft, GivesEveryKindOfParameterAndKeepsTheFileNameAsText) {
    const testing::ScratchFolder folder;
    const Report report = run_draft(folder.write("a \"b\\ é.cl", R"(
        typedef struct { float2 at; union { int i; float f; } u; char tag[2]; } item;
        __attribute__((reqd_work_group_size(24, 2, 1)))
        kernel void k(global item *out, item one, local float *tile, constant uchar *bytes) {
            out[get_global_id(0)] = one;
        })"));
    EXPECT_FALSE(report.failed());
    EXPECT_THAT(report.shape, StartsWith("72 x 64 work-items"));
}

}  // namespace
}  // namespace qpulab::runtime
