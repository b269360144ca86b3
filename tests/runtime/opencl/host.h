#pragma once

// A host program's usual steps, through the system's loader.

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

namespace qpulab::testing {

using Ints = std::vector<cl_int>;
using Sizes = std::vector<size_t>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

template <typename Value>
inline constexpr size_t size_of = sizeof(Value);  // NOLINT(bugprone-sizeof-expression): handles are pointers.

/// Fails the test unless the call that it is given to stores this code.
class Gives {
public:
    explicit Gives(cl_int expected = CL_SUCCESS) : expected_(expected) {}
    Gives(const Gives&) = delete;
    Gives& operator=(const Gives&) = delete;
    ~Gives() { EXPECT_EQ(code_, expected_); }

    operator cl_int*() { return &code_; }

private:
    cl_int expected_;
    cl_int code_ = 1;
};

template <typename Value>
Value query(auto call, auto... subject) {
    Value value{};
    size_t size = 0;
    EXPECT_CL(call(subject..., size_of<Value>, static_cast<void*>(&value), &size));
    EXPECT_EQ(size, size_of<Value>);
    return value;
}

std::string query_text(auto call, auto... subject) {
    size_t size = 1;
    EXPECT_CL(call(subject..., 0, nullptr, &size));
    std::string text(size, '?');
    EXPECT_CL(call(subject..., size, text.data(), nullptr));
    text.pop_back();
    return text;
}

inline Ints counting(size_t count, cl_int first = 0) {
    Ints values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

inline cl_int status_of(cl_event event) {
    return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline cl_ulong duration_of(cl_event event) {
    EXPECT_CL(clWaitForEvents(1, &event));
    return query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) -
           query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
}

inline void set_arguments(cl_kernel kernel, const auto&... values) {
    cl_uint index = 0;
    const Ints codes{clSetKernelArg(kernel, index++, size_of<std::remove_cvref_t<decltype(values)>>,
                                    static_cast<const void*>(&values))...};
    EXPECT_THAT(codes, ::testing::Each(CL_SUCCESS));
}

inline cl_platform_id platform_named(const std::string& name) {
    setenv("OCL_ICD_VENDORS", QPULAB_ICD, 0);
    std::vector<cl_platform_id> platforms(8);
    cl_uint count = 0;
    EXPECT_CL(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
    platforms.resize(count);
    for (cl_platform_id platform : platforms) {
        if (query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == name) return platform;
    }
    throw std::runtime_error("there is no platform named " + name);
}

/// A context and a queue. What its functions make lasts until it ends.
struct Host {
    explicit Host(const std::string& platform_name = "qpulab") : platform(platform_named(platform_name)) {
        EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
        const auto listen = [](const char* message, const void*, size_t, void* text) {
            *static_cast<std::string*>(text) += message;
        };
        context = keep(clCreateContext(nullptr, 1, &device, listen, &messages, Gives()), clReleaseContext);
        queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    }

    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    ~Host() {
        for (const auto& release : releases) EXPECT_CL(release());
    }

    template <typename Handle>
    Handle keep(Handle handle, cl_int (*release)(Handle)) {
        releases.emplace_back([=] { return release(handle); });
        return handle;
    }

    cl_command_queue new_queue(cl_command_queue_properties properties = 0) {
        return keep(clCreateCommandQueue(context, device, properties, Gives()), clReleaseCommandQueue);
    }

    cl_event user_event() { return keep(clCreateUserEvent(context, Gives()), clReleaseEvent); }

    cl_mem buffer(Ints values, cl_mem_flags flags = 0) {
        return keep(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(cl_int), values.data(),
                                   Gives()),
                    clReleaseMemObject);
    }

    /// In ints.
    cl_mem part_of(cl_mem whole, size_t first, size_t count) {
        const cl_buffer_region region{first * sizeof(cl_int), count * sizeof(cl_int)};
        return keep(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, Gives()), clReleaseMemObject);
    }

    Ints read(cl_mem source) const {
        const auto size = query<size_t>(clGetMemObjectInfo, source, CL_MEM_SIZE);
        Ints values(size / sizeof(cl_int));
        EXPECT_CL(clEnqueueReadBuffer(queue, source, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr));
        return values;
    }

    cl_program program(const char* source) {
        return keep(clCreateProgramWithSource(context, 1, &source, nullptr, Gives()), clReleaseProgram);
    }

    std::string log_of(cl_program built) const {
        return query_text(clGetProgramBuildInfo, built, device, CL_PROGRAM_BUILD_LOG);
    }

    /// The one named `k`.
    cl_kernel kernel_of(cl_program built) { return keep(clCreateKernel(built, "k", Gives()), clReleaseKernel); }

    cl_kernel kernel(const char* source, const char* options = "") {
        cl_program built = program(source);
        EXPECT_CL(clBuildProgram(built, 0, nullptr, options, nullptr, nullptr)) << log_of(built);
        return kernel_of(built);
    }

    cl_int try_launch(cl_kernel chosen, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {},
                      cl_event* event = nullptr) const {
        return clEnqueueNDRangeKernel(queue, chosen, global.size(), offset.empty() ? nullptr : offset.data(),
                                      global.data(), local.empty() ? nullptr : local.data(), 0, nullptr, event);
    }

    cl_event launch(cl_kernel chosen, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {}) {
        cl_event event = nullptr;
        EXPECT_CL(try_launch(chosen, global, local, offset, &event));
        return keep(event, clReleaseEvent);
    }

    /// What the kernel leaves in its one argument.
    Ints result_of(cl_kernel chosen, size_t items = 1) {
        cl_mem out = buffer(Ints(items));
        set_arguments(chosen, out);
        launch(chosen, {items});
        return read(out);
    }

    cl_platform_id platform;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    std::string messages;  ///< All that the context was told.
    std::vector<std::function<cl_int()>> releases;
};

struct WithHost : ::testing::Test, Host {};

/// The loader and the device read the environment once, so other settings need another process.
inline void in_new_process(const std::map<std::string, std::string>& variables, const std::function<void()>& body,
                           const std::string& messages = "") {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [&] {
        for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
        body();
        const ::testing::TestResult& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
        for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
        std::exit(result.Failed() ? 1 : 0);
    };
    EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), HasSubstr(messages));
}

}  // namespace qpulab::testing
