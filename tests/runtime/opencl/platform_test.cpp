#include <filesystem>

#include "isa/launch_contract.h"
#include "support/files.h"
#include "tests/oracle/process.h"
#include "tests/runtime/opencl/host.h"

namespace qpulab::testing {
namespace {

using OpenClPlatform = WithHost;

TEST_F(OpenClPlatform, HasOneGpuWithTheChipsLimits) {
    cl_uint count = 9;
    EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(count, 0);
    EXPECT_EQ(clGetDeviceIDs(platform, 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
    EXPECT_EQ(query_text(clGetDeviceInfo, device, CL_DEVICE_PROFILE), "EMBEDDED_PROFILE");
    EXPECT_EQ(query<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE), isa::max_group_size);
    EXPECT_EQ(query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG), CL_FP_ROUND_TO_ZERO);
    char too_small = 0;
    EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_NAME, 1, &too_small, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(clGetDeviceInfo(device, CL_PLATFORM_NAME, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(OpenClPlatform, ListsTheExtensionsThatTheCompilerDefines) {
    std::istringstream names(query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
    std::string source = "kernel void k(global int* out) {\n";
    for (std::string name; names >> name;) source += "#ifdef " + name + "\n++*out;\n#endif\n";
    EXPECT_THAT(result_of(kernel((source + "}").c_str())), ElementsAre(6));
}

TEST_F(OpenClPlatform, RefusesImagesAndSamplers) {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    EXPECT_EQ(clCreateImage2D(context, 0, &format, 4, 4, 0, nullptr, Gives(CL_INVALID_OPERATION)), nullptr);
    EXPECT_EQ(clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, Gives(CL_INVALID_OPERATION)),
              nullptr);
}

TEST_F(OpenClPlatform, RefusesAHandleOfAnotherKindOrContext) {
    EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue)), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
    Host other;
    cl_int value = 0;
    EXPECT_EQ(clEnqueueReadBuffer(queue, other.buffer({1}), CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              CL_INVALID_CONTEXT);
    cl_event foreign = other.user_event();
    EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &foreign, nullptr), CL_INVALID_CONTEXT);
}

TEST_F(OpenClPlatform, KeepsAReleasedContextForTheObjectsInIt) {
    cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, Gives());
    cl_mem memory = keep(clCreateBuffer(own, 0, 4, nullptr, Gives()), clReleaseMemObject);
    EXPECT_CL(clReleaseContext(own));
    EXPECT_EQ(clReleaseContext(own), CL_INVALID_CONTEXT);
    EXPECT_CL(clRetainContext(query<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT)));
    EXPECT_EQ(query<cl_uint>(clGetContextInfo, keep(own, clReleaseContext), CL_CONTEXT_REFERENCE_COUNT), 1);
}

TEST(OpenClLibrary, ExportsOnlyWhatTheLoaderNeeds) {
    std::string library = read_text(QPULAB_ICD);
    library.pop_back();
    EXPECT_EQ(run_process({"nm", "--dynamic", "--defined-only", "--just-symbols", library}).out,
              "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n");
}

TEST(OpenClLibraryDeathTest, LoadsBesidePocl) {
    in_new_process({}, [] {
        const ScratchFolder vendors;
        std::filesystem::copy(QPULAB_ICD, vendors.path());
        std::filesystem::copy("/etc/OpenCL/vendors/pocl.icd", vendors.path());
        setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
        setenv("POCL_CACHE_DIR", vendors.path("cache").c_str(), 1);
        for (const char* name : {"qpulab", "Portable Computing Language", "qpulab"}) {
            Host host(name);
            cl_kernel kernel =
                host.kernel("kernel void k(global int* out) { out[get_global_id(0)] = get_global_id(0); }");
            EXPECT_EQ(host.result_of(kernel, 40), counting(40)) << name;
        }
    });
}

}  // namespace
}  // namespace qpulab::testing
