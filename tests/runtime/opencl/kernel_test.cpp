#include <array>

#include "isa/launch_contract.h"
#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

using OpenClKernel = WithHost;

TEST_F(OpenClKernel, TakesEveryKindOfArgumentAsItWasWhenEnqueued) {
    cl_kernel k = kernel(R"(
        typedef struct { char c; long l; } Pair;
        kernel void k(global int* out, constant int* in, global int* none, char c, int3 v, Pair p, local int* shared) {
            shared[get_local_id(0)] = in[get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = shared[1 - get_local_id(0)] + (none == 0) + c + v.z + p.c + (p.l >> 32);
        })");
    const struct {
        cl_char c;
        cl_long l;
    } pair{20, cl_long{300} << 32};
    cl_mem out = buffer({0, 0});
    set_arguments(k, out, buffer({50000, 60000}), cl_mem{}, cl_char{-1}, cl_int3{{0, 0, 4000}}, pair);
    EXPECT_EQ(try_launch(k, {2}, {2}), CL_INVALID_KERNEL_ARGS);
    EXPECT_CL(clSetKernelArg(k, 6, 8, nullptr));
    cl_event gate = user_event();
    EXPECT_CL(clEnqueueWaitForEvents(queue, 1, &gate));
    launch(k, {2}, {2});
    set_arguments(k, buffer({0, 0}));
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_THAT(read(out), ElementsAre(64320, 54320));
}

TEST_F(OpenClKernel, RefusesBadArgumentsAndRanges) {
    cl_kernel k = kernel("kernel void k(int n, local int* shared) {}");
    const cl_long wide = 0;
    EXPECT_EQ(clSetKernelArg(k, 2, 4, &wide), CL_INVALID_ARG_INDEX);
    EXPECT_EQ(clSetKernelArg(k, 0, 8, &wide), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(k, 1, 4, &wide), CL_INVALID_ARG_VALUE);
    set_arguments(k, 1);
    const auto local_bytes = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    EXPECT_CL(clSetKernelArg(k, 1, local_bytes + 1, nullptr));
    EXPECT_EQ(try_launch(k, {1}), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(messages, HasSubstr("bytes of local memory"));
    EXPECT_CL(clSetKernelArg(k, 1, local_bytes, nullptr));
    EXPECT_GT(duration_of(launch(k, {1})), 0);

    constexpr size_t too_many = isa::max_group_size + 1;
    EXPECT_EQ(try_launch(k, {1, 1, 1, 1}), CL_INVALID_WORK_DIMENSION);
    EXPECT_EQ(try_launch(k, {0}), CL_INVALID_GLOBAL_WORK_SIZE);
    EXPECT_EQ(try_launch(k, {1 << 16, 1 << 16}), CL_INVALID_GLOBAL_WORK_SIZE);
    EXPECT_EQ(try_launch(k, {16}, {}, {UINT32_MAX}), CL_INVALID_GLOBAL_OFFSET);
    EXPECT_EQ(try_launch(k, {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_EQ(try_launch(k, {32, 32}, {32, 32}), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_EQ(try_launch(k, {too_many}, {too_many}), CL_INVALID_WORK_ITEM_SIZE);
    cl_kernel fixed = kernel("kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k() {}");
    EXPECT_EQ(try_launch(fixed, {8}, {8}), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_EQ(try_launch(fixed, {8}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(OpenClKernel, RunsTheLargestGroup) {
    constexpr size_t size = isa::max_group_size;
    cl_kernel k = kernel(R"(kernel void k(global int* a, local int* shared) {
        shared[get_local_id(0)] = a[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        a[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
    })");
    Ints values = counting(size);
    cl_mem a = buffer(values);
    set_arguments(k, a);
    EXPECT_CL(clSetKernelArg(k, 1, 4 * size, nullptr));
    launch(k, {size}, {size});
    std::ranges::reverse(values);
    EXPECT_EQ(read(a), values);
}

TEST_F(OpenClKernel, OneKernelServesRangesOfEveryShapeAndOffset) {
    cl_kernel k = kernel("kernel void k(global int* out) { out[8 * get_global_id(1) + get_global_id(0)] += 1; }");
    cl_mem out = buffer(Ints(64));
    set_arguments(k, out);
    launch(k, {64});
    launch(k, {3});
    launch(k, {2, 2}, {1, 2}, {5, 6});
    EXPECT_CL(clEnqueueTask(queue, k, 0, nullptr, nullptr));
    Ints expected(64, 1);
    for (const int index : {0, 0, 1, 2, 53, 54, 61, 62}) ++expected[index];
    EXPECT_EQ(read(out), expected);
}

TEST_F(OpenClKernel, SeesItsOwnStoresThroughAnotherArgument) {
    cl_kernel k = kernel(R"(kernel void k(global int* a, global const int* b, int shift) {
        const int i = get_global_id(0);
        const int before = b[i];
        a[i + shift] = before + 1;
        a[i + shift] = 1000 * before + b[i];
    })");
    const auto expect = [&](cl_mem a, cl_mem b, cl_int shift, cl_int gain) {
        set_arguments(k, a, b, shift);
        const Ints before = read(b);
        launch(k, {32});
        const Ints after = read(a);
        for (int i = 0; i < 32; ++i) ASSERT_EQ(after[i + shift], 1001 * before[i] + gain);
    };
    cl_mem same = buffer(counting(32));
    cl_mem whole = buffer(counting(96));
    expect(buffer(Ints(32)), same, 0, 0);
    expect(same, same, 0, 1);
    expect(whole, part_of(whole, 32, 32), 32, 1);
    expect(part_of(whole, 32, 64), part_of(whole, 64, 32), 32, 1);
    expect(part_of(whole, 0, 32), part_of(whole, 32, 32), 0, 0);
    EXPECT_EQ(messages, "");
}

TEST_F(OpenClKernel, DescribesItselfAndItsArguments) {
    const char* source = R"(
        kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
        void k(global const float4* restrict in, local volatile int* shared, unsigned n) {
            local short own[50];
            int table[200];
            for (int i = 0; i < n; ++i) table[shared[i]] = own[i];
            *shared = table[n];
        })";
    cl_kernel k = kernel(source, "-cl-kernel-arg-info");
    EXPECT_EQ(query_text(clGetKernelInfo, k, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
    EXPECT_CL(clSetKernelArg(k, 1, 28, nullptr));
    EXPECT_EQ(query<cl_ulong>(clGetKernelWorkGroupInfo, k, device, CL_KERNEL_LOCAL_MEM_SIZE), 128);
    EXPECT_GE(query<cl_ulong>(clGetKernelWorkGroupInfo, k, device, CL_KERNEL_PRIVATE_MEM_SIZE), 800);
    EXPECT_EQ(query_text(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
    EXPECT_EQ(query_text(clGetKernelArgInfo, k, 2, CL_KERNEL_ARG_TYPE_NAME), "uint");
    EXPECT_EQ(query_text(clGetKernelArgInfo, k, 1, CL_KERNEL_ARG_NAME), "shared");
    EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, k, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_LOCAL);
    EXPECT_EQ(query<cl_bitfield>(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
              CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    EXPECT_EQ(clGetKernelArgInfo(kernel(source), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
              CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_F(OpenClKernel, PrintsByTheTimeItHasEnded) {
    cl_kernel k = kernel(R"(kernel void k(global int* out) { printf("%s %d\n", "item", 7); })");
    ::testing::internal::CaptureStdout();
    result_of(k);
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), "item 7\n");
}

TEST_F(OpenClKernel, AStorePastASubBufferFailsItsEventWithTheSourceLine) {
    cl_kernel k = kernel("kernel void k(global int* out) {\n    out[get_global_id(0)] = 1;\n}");
    set_arguments(k, part_of(buffer(Ints(256)), 0, 32));
    cl_event event = launch(k, {64});
    EXPECT_EQ(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(messages, ::testing::AllOf(HasSubstr("kernel 'k' failed"), HasSubstr(".cl:2:"), HasSubstr("'out'"),
                                           HasSubstr("out[get_global_id(0)] = 1;")));
    EXPECT_EQ(result_of(k, 64), Ints(64, 1));
}

TEST_F(OpenClKernel, AStoreThroughANullPointerFailsItsEvent) {
    cl_kernel k = kernel("kernel void k(global int* out) { *out = 1; }");
    set_arguments(k, cl_mem{});
    cl_event event = launch(k, {1});
    EXPECT_CL(clFinish(queue));
    EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
}

TEST_F(OpenClKernel, ADeadlockFailsItsEventAndTheDeviceGoesOn) {
    cl_kernel k = kernel(R"(kernel void k(global int* out, int waiting) {
        if (get_local_id(0) < waiting) barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = waiting;
    })");
    cl_mem out = buffer(Ints(64));
    set_arguments(k, out, 16);
    cl_event stuck = launch(k, {64}, {64});
    set_arguments(k, out, 64);
    launch(k, {64}, {64});
    EXPECT_EQ(read(out), Ints(64, 64));
    EXPECT_EQ(status_of(stuck), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(messages, HasSubstr("deadlock"));
}

TEST(OpenClKernelDeathTest, TheHostMayExitWhileOneRuns) {
    in_new_process({}, [] {
        auto* host = new Host;
        cl_kernel k = host->kernel("kernel void k(global volatile int* flag) { while (*flag == 0) {} }");
        set_arguments(k, host->buffer({0}));
        cl_event event = host->launch(k, {1});
        while (status_of(event) > CL_RUNNING) continue;
        EXPECT_EQ(status_of(event), CL_RUNNING);
    });
}

}  // namespace
}  // namespace qpulab::testing
