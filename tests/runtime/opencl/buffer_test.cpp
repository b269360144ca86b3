#include <array>
#include <random>
#include <set>

#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

using OpenClBuffer = WithHost;
using Triple = std::array<size_t, 3>;

constexpr const char* negating = "kernel void k(global int* a) { a[get_global_id(0)] *= -1; }";

TEST_F(OpenClBuffer, RefusesBadFlagsSizesAndPointers) {
    cl_int word = 0;
    const auto largest = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr, Gives(CL_INVALID_VALUE));
    clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word, Gives(CL_INVALID_VALUE));
    clCreateBuffer(context, 0, 0, nullptr, Gives(CL_INVALID_BUFFER_SIZE));
    clCreateBuffer(context, 0, largest + 1, nullptr, Gives(CL_INVALID_BUFFER_SIZE));
    clCreateBuffer(context, 0, 4, &word, Gives(CL_INVALID_HOST_PTR));
    clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, nullptr, Gives(CL_INVALID_HOST_PTR));

    cl_mem two = buffer({1, 2}, CL_MEM_HOST_READ_ONLY);
    EXPECT_EQ(clEnqueueReadBuffer(queue, two, CL_TRUE, 5, 4, &word, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueReadBuffer(queue, two, CL_TRUE, SIZE_MAX, 4, &word, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueWriteBuffer(queue, two, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr), CL_INVALID_OPERATION);
    EXPECT_EQ(clEnqueueReadBuffer(queue, two, CL_TRUE, 0, 4, &word, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
}

TEST_F(OpenClBuffer, AllOfTheStatedMemoryCanBeHadAndNoMore) {
    const auto largest = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    ASSERT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE), 2 * largest);
    keep(clCreateBuffer(context, 0, largest, nullptr, Gives()), clReleaseMemObject);
    cl_mem second = clCreateBuffer(context, 0, largest, nullptr, Gives());
    clCreateBuffer(context, 0, 4, nullptr, Gives(CL_MEM_OBJECT_ALLOCATION_FAILURE));
    EXPECT_CL(clReleaseMemObject(second));
    for (cl_int i = 0; i < 2000; ++i) second = buffer({i});
    EXPECT_THAT(read(second), ElementsAre(1999));
}

TEST_F(OpenClBuffer, FillsAndCopies) {
    cl_mem memory = buffer(counting(8));
    Ints pattern{-1, -2};
    EXPECT_CL(clEnqueueFillBuffer(queue, memory, pattern.data(), 8, 8, 16, 0, nullptr, nullptr));
    pattern[0] = 0;
    EXPECT_CL(clEnqueueCopyBuffer(queue, memory, memory, 4, 24, 8, 0, nullptr, nullptr));
    EXPECT_THAT(read(memory), ElementsAre(0, 1, -1, -2, -1, -2, 1, -1));
    EXPECT_EQ(clEnqueueFillBuffer(queue, memory, pattern.data(), 8, 4, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueCopyBuffer(queue, memory, memory, 0, 4, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
}

TEST_F(OpenClBuffer, ReadsAndWritesRectangles) {
    cl_mem cube = buffer(counting(27));
    const Triple origin{4, 1, 1};
    const Triple corner{};
    const Triple region{8, 2, 2};
    Ints part(8);
    EXPECT_CL(clEnqueueReadBufferRect(queue, cube, CL_TRUE, origin.data(), corner.data(), region.data(), 12, 36, 0, 0,
                                      part.data(), 0, nullptr, nullptr));
    EXPECT_THAT(part, ElementsAre(13, 14, 16, 17, 22, 23, 25, 26));
    EXPECT_EQ(clEnqueueReadBufferRect(queue, cube, CL_TRUE, origin.data(), corner.data(), region.data(), 12, 48, 0, 0,
                                      part.data(), 0, nullptr, nullptr),
              CL_INVALID_VALUE);

    cl_mem wide = buffer(Ints(12));
    EXPECT_CL(clEnqueueWriteBufferRect(queue, wide, CL_TRUE, corner.data(), corner.data(), region.data(), 12, 0, 0, 0,
                                       part.data(), 0, nullptr, nullptr));
    EXPECT_THAT(read(wide), ElementsAre(13, 14, 0, 16, 17, 0, 22, 23, 0, 25, 26, 0));
}

TEST_F(OpenClBuffer, CopiesRectanglesWithinABufferUnlessTheyShareAByte) {
    std::mt19937 random(1);
    const auto up_to = [&](size_t most) { return random() % (most + 1); };
    std::set<cl_int> outcomes;
    for (int trial = 0; trial < 200; ++trial) {
        const Triple from{4 * up_to(3), up_to(2), up_to(1)};
        const Triple to{4 * up_to(3), up_to(2), up_to(1)};
        const Triple region{4 + 4 * up_to(2), 1 + up_to(2), 1 + up_to(1)};
        const auto ints_of = [&](const Triple& origin) {
            Ints indices;
            for (size_t i = 0; i < region[0] / 4 * region[1] * region[2]; ++i) {
                const size_t row = i / (region[0] / 4);
                indices.push_back(origin[0] / 4 + i % (region[0] / 4) + 4 * (origin[1] + row % region[1]) +
                                  16 * (origin[2] + row / region[1]));
            }
            return indices;
        };
        const Ints sources = ints_of(from);
        const Ints targets = ints_of(to);
        const bool overlap = std::ranges::find_first_of(sources, targets) != sources.end();
        Ints expected = counting(64);
        for (size_t i = 0; i < sources.size() && !overlap; ++i) expected[targets[i]] = sources[i];

        cl_mem memory = buffer(counting(64));
        const cl_int code = clEnqueueCopyBufferRect(queue, memory, memory, from.data(), to.data(), region.data(), 16,
                                                    64, 16, 64, 0, nullptr, nullptr);
        outcomes.insert(code);
        ASSERT_EQ(code, overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
        ASSERT_EQ(read(memory), expected);
    }
    EXPECT_EQ(outcomes.size(), 2);
}

TEST_F(OpenClBuffer, AMappingShowsAndChangesTheContents) {
    cl_mem memory = buffer({1, 2, 3});
    auto* mapped = static_cast<cl_int*>(
        clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, nullptr, nullptr, Gives()));
    mapped[1] += mapped[0];
    EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT), 1);
    EXPECT_EQ(clEnqueueUnmapMemObject(queue, memory, mapped + 1, 0, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_CL(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr));
    EXPECT_THAT(read(memory), ElementsAre(1, 2, 5));
}

TEST_F(OpenClBuffer, TheHostsOwnMemoryIsWhatAKernelChanges) {
    Ints own = counting(34);
    cl_mem memory = keep(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 34 * 4, own.data(), Gives()), clReleaseMemObject);
    cl_mem tail = part_of(memory, 32, 2);
    cl_kernel negate = kernel(negating);
    set_arguments(negate, tail);
    launch(negate, {2});
    EXPECT_EQ(clEnqueueMapBuffer(queue, tail, CL_TRUE, CL_MAP_READ, 0, 8, 0, nullptr, nullptr, Gives()), &own[32]);
    EXPECT_THAT(Ints(own.begin() + 31, own.end()), ElementsAre(31, -32, -33));
}

TEST_F(OpenClBuffer, ASubBufferInheritsAndStaysWithinItsParent) {
    cl_mem whole = buffer(counting(96), CL_MEM_READ_ONLY);
    cl_mem part = part_of(whole, 32, 64);
    EXPECT_EQ(read(part), counting(64, 32));
    EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
    EXPECT_EQ(clEnqueueCopyBuffer(queue, whole, part, 128, 0, 4, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
    const auto expect = [](cl_int code, cl_mem parent, cl_mem_flags flags, cl_buffer_region region) {
        clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, Gives(code));
    };
    expect(CL_INVALID_MEM_OBJECT, part, 0, {0, 4});
    expect(CL_INVALID_VALUE, whole, CL_MEM_READ_WRITE, {0, 4});
    expect(CL_INVALID_VALUE, whole, 0, {256, 129});
    expect(CL_INVALID_BUFFER_SIZE, whole, 0, {0, 0});
    expect(CL_MISALIGNED_SUB_BUFFER_OFFSET, whole, 0, {4, 4});
}

TEST_F(OpenClBuffer, IsDestroyedAfterTheLastCommandThatUsesIt) {
    cl_mem memory = clCreateBuffer(context, 0, 4, nullptr, Gives());
    std::string calls;
    EXPECT_CL(clSetMemObjectDestructorCallback(
        memory, [](cl_mem, void* text) { *static_cast<std::string*>(text) += 'a'; }, &calls));
    EXPECT_CL(clSetMemObjectDestructorCallback(
        memory, [](cl_mem, void* text) { *static_cast<std::string*>(text) += 'b'; }, &calls));
    cl_event gate = user_event();
    EXPECT_CL(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
    cl_kernel negate = kernel(negating);
    set_arguments(negate, memory);
    launch(negate, {1});
    EXPECT_CL(clReleaseMemObject(memory));
    EXPECT_EQ(calls, "");
    EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_CL(clFinish(queue));
    EXPECT_EQ(calls, "ba");
    EXPECT_EQ(try_launch(negate, {1}), CL_INVALID_KERNEL_ARGS);
}

}  // namespace
}  // namespace qpulab::testing
