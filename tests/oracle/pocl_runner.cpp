// Runs kernels on PoCL. It is a program of its own because PoCL brings another version of LLVM, and so that a kernel
// which crashes there fails one test. It serves many, since PoCL takes longer to start than to compile.
//
// Each line of the input is one launch, with tabs between its words:
//
//     SOURCE KERNEL OPTIONS DIMENSIONS GLOBAL*3 LOCAL*3 OFFSET*3 ARGUMENT...
//
// An argument is `value FILE`, `local BYTES` or `buffer FILE`. A buffer's file is rewritten with the result, and then
// an empty line is printed. A failure ends the program.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <array>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/files.h"

namespace {

void check(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} failed with OpenCL error {}", action, status));
}

cl_kernel build_kernel(cl_context context, cl_device_id device, const std::vector<std::string>& words) {
    const std::string source = qpulab::read_file(words.at(0));
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
    check(status, "reading the source");
    if (clBuildProgram(program, 1, &device, words.at(2).c_str(), nullptr, nullptr) != CL_SUCCESS) {
        std::string log(1 << 16, '\0');
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
        throw std::runtime_error(log.c_str());
    }
    cl_kernel kernel = clCreateKernel(program, words.at(1).c_str(), &status);
    check(status, "finding the kernel");
    clReleaseProgram(program);
    return kernel;
}

struct FileBuffer {
    std::string path;
    std::string bytes;
    cl_mem memory = nullptr;
};

std::vector<FileBuffer> set_arguments(cl_context context, cl_kernel kernel, const std::vector<std::string>& words) {
    std::vector<FileBuffer> buffers;
    for (cl_uint index = 0; 2 * index < words.size(); ++index) {
        const std::string& kind = words[2 * index];
        const std::string& operand = words.at(2 * index + 1);
        if (kind == "local") {
            check(clSetKernelArg(kernel, index, std::stoul(operand), nullptr), "setting a local argument");
            continue;
        }
        std::string bytes = qpulab::read_file(operand);
        if (kind == "value") {
            check(clSetKernelArg(kernel, index, bytes.size(), bytes.data()), "setting a value");
            continue;
        }
        cl_int status = CL_SUCCESS;
        cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), &status);
        check(status, "making a buffer");
        check(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&memory)), "setting a buffer");
        buffers.push_back({operand, std::move(bytes), memory});
    }
    return buffers;
}

void run(cl_context context, cl_device_id device, cl_command_queue queue, const std::vector<std::string>& words) {
    cl_kernel kernel = build_kernel(context, device, words);
    std::array<std::size_t, 9> sizes{};
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes.at(i) = std::stoul(words.at(4 + i));
    std::vector<FileBuffer> buffers = set_arguments(context, kernel, {words.begin() + 4 + sizes.size(), words.end()});
    check(clEnqueueNDRangeKernel(queue, kernel, std::stoul(words[3]), &sizes[6], sizes.data(), &sizes[3], 0, nullptr,
                                 nullptr),
          "launching");
    for (auto& [path, bytes, memory] : buffers) {
        check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
              "reading");
        qpulab::write_file(path, bytes);
        clReleaseMemObject(memory);
    }
    clReleaseKernel(kernel);
}

void serve() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_int status = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, nullptr), "finding PoCL");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "finding a device");
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");

    for (std::string line; std::getline(std::cin, line); std::cout << '\n' << std::flush) {
        std::vector<std::string> words;
        std::istringstream fields(line);
        for (std::string word; std::getline(fields, word, '\t');) words.push_back(word);
        run(context, device, queue, words);
    }
}

}  // namespace

int main() {
    try {
        serve();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
