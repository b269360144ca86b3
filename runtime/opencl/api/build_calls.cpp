// Building, compiling and linking. Each is over, and its callback has been called, when the call returns.

#include <algorithm>
#include <span>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/device.h"
#include "runtime/opencl/program.h"

namespace qpulab::opencl {
namespace {

using BuildListener = void(CL_CALLBACK*)(cl_program, void*);

void check_build_call(cl_uint count, const cl_device_id* devices, BuildListener listener, const void* data) {
    require((count == 0) == (devices == nullptr) && (listener != nullptr || data == nullptr), CL_INVALID_VALUE);
    std::ranges::for_each(std::span(devices, count), check_device);
}

std::string text_of(const char* options) { return options == nullptr ? "" : options; }

void build_program(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                   BuildListener listener, void* data) {
    const auto program = Program::find(handle);
    check_build_call(count, devices, listener, data);
    const cl_int code = program->build(text_of(options));
    if (listener != nullptr) listener(handle, data);
    require(code == CL_SUCCESS, code);
}

void compile_program(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                     cl_uint header_count, const cl_program* header_programs, const char** header_names,
                     BuildListener listener, void* data) {
    const auto program = Program::find(handle);
    check_build_call(count, devices, listener, data);
    require((header_count == 0) == (header_programs == nullptr) && (header_count == 0) == (header_names == nullptr),
            CL_INVALID_VALUE);
    std::vector<compiler::Source> headers;
    for (cl_uint i = 0; i < header_count; ++i) {
        const auto header = Program::find(header_programs[i]);
        require(header_names[i] != nullptr, CL_INVALID_VALUE);
        require(header->source.has_value(), CL_INVALID_OPERATION);
        headers.push_back({header_names[i], *header->source});
    }
    const cl_int code = program->compile(text_of(options), headers);
    if (listener != nullptr) listener(handle, data);
    require(code == CL_SUCCESS, code);
}

void link_into(cl_program* result, cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
               cl_uint input_count, const cl_program* inputs, BuildListener listener, void* data) {
    const auto owner = Context::find(context);
    check_build_call(count, devices, listener, data);
    require(input_count != 0 && inputs != nullptr, CL_INVALID_VALUE);
    std::vector<std::shared_ptr<const Binary>> binaries;
    for (cl_program input : std::span(inputs, input_count)) {
        const auto& binary = binaries.emplace_back(Program::find(input)->last_build().binary);
        require(binary != nullptr && binary->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_INVALID_OPERATION);
    }
    const auto program = std::make_shared<Program>(owner, std::nullopt);
    const cl_int code = program->link(text_of(options), binaries);
    require(code != CL_INVALID_LINKER_OPTIONS, code);
    *result = Program::publish(program);
    if (listener != nullptr) listener(*result, data);
    require(code == CL_SUCCESS, code);
}

/// A link that fails still gives a program, for its log.
cl_program CL_API_CALL link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                                    cl_uint input_count, const cl_program* inputs, BuildListener listener, void* data,
                                    cl_int* code) {
    cl_program result = nullptr;
    give(code, entry<link_into>(&result, context, count, devices, options, input_count, inputs, listener, data));
    return result;
}

}  // namespace

void add_build_calls(cl_icd_dispatch& table) {
    table.clBuildProgram = entry<build_program>;
    table.clCompileProgram = entry<compile_program>;
    table.clLinkProgram = link_program;
}

}  // namespace qpulab::opencl
