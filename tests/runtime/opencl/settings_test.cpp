#include <cmath>
#include <cstring>
#include <filesystem>

#include "runtime/capture/replay.h"
#include "runtime/run.h"
#include "support/files.h"
#include "tests/oracle/process.h"
#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

constexpr const char* busy_loop = R"(kernel void k(global int* out) {
    int x = *out;
    for (int i = 0; i < 10000; ++i) x = (x ^ i) + (x >> 1);
    *out = x;
})";

Ints ints_in(const std::vector<runtime::Buffer>& buffers, const std::string& name) {
    const auto found = std::ranges::find(buffers, name, &runtime::Buffer::name);
    if (found == buffers.end()) return {};
    Ints values(found->bytes.size() / sizeof(cl_int));
    std::memcpy(values.data(), found->bytes.data(), found->bytes.size());
    return values;
}

TEST(OpenClSettingsDeathTest, ProfilingGivesTheTimeOfTheChosenBoard) {
    in_new_process(
        {{"QPULAB_BOARD", "pi3,v3d_mhz=400"}, {"QPULAB_REPORT", "1"}},
        [] {
            Host host;
            EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, host.device, CL_DEVICE_MAX_CLOCK_FREQUENCY), 400);
            cl_kernel k = host.kernel(busy_loop);
            set_arguments(k, host.buffer({1}));
            cl_event event = host.launch(k, {1});
            EXPECT_EQ(duration_of(event), duration_of(host.launch(k, {1})));

            const ScratchFolder folder;
            (void)folder.write("k.cl", busy_loop);
            const std::string file = folder.write("k.toml", "source = 'k.cl'\nglobal = [1]\n[args]\nout = [1]\n");
            const runtime::Report report =
                run_launch(runtime::read_launch_file(file), {}, {emulator::find_board("pi3,v3d_mhz=400")}).report;
            EXPECT_NEAR(duration_of(event), report.seconds() * 1e9, report.seconds() * 1e6);
            EXPECT_EQ(query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START) -
                          query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED),
                      std::llround(report.launch_seconds * 1e9));
        },
        "on a pi3 at 400 MHz");
}

TEST(OpenClSettingsDeathTest, ABadValueIsNamedAndLeavesNoDevice) {
    const auto expect_no_device = [] {
        cl_uint count = 0;
        EXPECT_EQ(clGetDeviceIDs(platform_named("qpulab"), CL_DEVICE_TYPE_ALL, 0, nullptr, &count),
                  CL_DEVICE_NOT_FOUND);
    };
    in_new_process({{"QPULAB_BOARD", "pi4"}}, expect_no_device, "QPULAB_BOARD=pi4: error: there is no board");
    in_new_process({{"QPULAB_GPU_MEM", "1G"}}, expect_no_device, "QPULAB_GPU_MEM=1G: error: expected a whole number");
}

TEST(OpenClSettingsDeathTest, AnEndlessLoopFailsAtTheCycleLimit) {
    in_new_process(
        {{"QPULAB_MAX_CYCLES", "100000"}},
        [] {
            Host host;
            cl_kernel k = host.kernel("kernel void k(global volatile int* flag) { while (*flag == 0) {} }");
            set_arguments(k, host.buffer({0}));
            cl_event event = host.launch(k, {1});
            EXPECT_CL(clFinish(host.queue));
            EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
        },
        "cycle-limit");
}

TEST(OpenClSettingsDeathTest, TheChecksFindARaceThatABarrierCures) {
    in_new_process(
        {{"QPULAB_CHECK", "1"}},
        [] {
            Host host;
            const auto status_with = [&](const char* options) {
                cl_kernel k = host.kernel(R"(kernel void k(global int* out) {
                local int shared[64];
                shared[get_local_id(0)] = get_local_id(0);
                WAIT;
                out[get_global_id(0)] = shared[63 - get_local_id(0)];
            })",
                                          options);
                set_arguments(k, host.buffer(Ints(64)));
                cl_event event = host.launch(k, {64}, {64});
                EXPECT_CL(clFinish(host.queue));
                return status_of(event);
            };
            EXPECT_EQ(status_with("-DWAIT=barrier(CLK_LOCAL_MEM_FENCE)"), CL_COMPLETE);
            EXPECT_EQ(status_with("-DWAIT="), CL_OUT_OF_RESOURCES);
        },
        "race");
}

void capture_two_launches(const ScratchFolder& folder) {
    Host host;
    cl_kernel k = host.kernel(R"(
        typedef struct { float f[2]; union { char c; ulong u; }; } Mixed;
        kernel void k(global int* out, global const int* in, int2 v, Mixed m, local int* shared) {
            const int i = get_global_id(0) - get_global_offset(0);
            shared[get_local_id(0)] = in[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = shared[31 - get_local_id(0)] * N + get_global_id(0) + v.y + (as_uint(m.f[1]) >> 28) + (m.u >> 60);
        })",
                              "-D N=3 -DNEEDS_ESCAPING=\x01");
    const struct {
        cl_float2 f;
        cl_ulong u;
    } mixed{{{1.5F, -0.0F}}, ~cl_ulong{0}};
    cl_mem out = host.buffer(Ints(64));
    set_arguments(k, out, host.buffer(counting(64)), cl_int2{{1, -2}}, mixed);
    EXPECT_CL(clSetKernelArg(k, 4, 128, nullptr));

    const auto launch_and_replay = [&](const std::string& stem, const std::string& block) {
        const cl_ulong nanoseconds = duration_of(host.launch(k, {64}, {32}, {5}));
        const runtime::RunResult replayed = replay(runtime::parse_capture_file(read_file(stem + ".qcap"), stem));
        EXPECT_EQ(std::llround(replayed.report.seconds() * 1e9), nanoseconds);
        EXPECT_EQ(ints_in(replayed.buffers, block), host.read(out));
    };
    const std::string first = folder.path("opencl_tests-0001-k");
    launch_and_replay(first, "out");
    EXPECT_EQ(ints_in(run_launch(runtime::read_launch_file(first + "/launch.toml")).buffers, "out"), host.read(out));

    const std::string second = folder.path("opencl_tests-0002-k");
    set_arguments(k, out, out);
    launch_and_replay(second, "out+in");
    EXPECT_FALSE(std::filesystem::exists(second));
}

TEST(OpenClSettingsDeathTest, ACaptureReplaysAndItsLaunchFileRuns) {
    in_new_process({}, [] {
        const ScratchFolder folder;
        setenv("QPULAB_CAPTURE", folder.path().c_str(), 1);
        capture_two_launches(folder);
    });
}

}  // namespace
}  // namespace qpulab::testing
