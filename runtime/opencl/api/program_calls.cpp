// Creating programs, and asking about them.

#include <algorithm>
#include <span>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/device.h"
#include "runtime/opencl/program.h"
#include "support/byte_order_mark.h"
#include "support/error.h"

namespace qpulab::opencl {
namespace {

void check_required_devices(cl_uint count, const cl_device_id* devices) {
    require(count != 0 && devices != nullptr, CL_INVALID_VALUE);
    std::ranges::for_each(std::span(devices, count), check_device);
}

cl_program create_from_source(cl_context context, cl_uint count, const char** strings, const size_t* lengths) {
    auto owner = Context::find(context);
    require(count != 0 && strings != nullptr, CL_INVALID_VALUE);
    std::string text;
    for (cl_uint i = 0; i < count; ++i) {
        require(strings[i] != nullptr, CL_INVALID_VALUE);
        std::string_view piece =
            lengths != nullptr && lengths[i] != 0 ? std::string_view(strings[i], lengths[i]) : strings[i];
        piece = without_byte_order_mark(piece);                     // Each may be a file.
        text += piece.substr(0, piece.find_last_not_of('\0') + 1);  // A length from `sizeof` counts the terminator.
    }
    return Program::publish(std::make_shared<Program>(std::move(owner), std::move(text)));
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
                              const unsigned char** binaries, cl_int* statuses) {
    const auto owner = Context::find(context);
    check_required_devices(count, devices);
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE);
    std::shared_ptr<Program> program;
    cl_int failure = CL_SUCCESS;
    for (cl_uint i = 0; i < count; ++i) {
        cl_int status = lengths[i] != 0 && binaries[i] != nullptr ? CL_SUCCESS : CL_INVALID_VALUE;
        try {
            const auto* bytes = reinterpret_cast<const char*>(binaries[i]);
            if (status == CL_SUCCESS) program = std::make_shared<Program>(owner, parse_binary({bytes, lengths[i]}));
        } catch (const InputError& error) {
            owner->report(error.what());
            status = CL_INVALID_BINARY;
        }
        if (statuses != nullptr) statuses[i] = status;
        if (status != CL_SUCCESS) failure = status;
    }
    require(failure == CL_SUCCESS, failure);
    return Program::publish(program);
}

cl_program create_from_built_in_kernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                        const char* /*names*/) {
    (void)Context::find(context);
    check_required_devices(count, devices);
    throw Error{CL_INVALID_VALUE};
}

std::string binary_bytes(const Build& build) { return build.binary == nullptr ? "" : to_bytes(*build.binary); }

const std::vector<compiler::KernelInterface>& kernels_of(const Build& build) {
    require(build.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
    return build.executable->kernels();
}

std::string kernel_names(const Build& build) {
    std::string names;
    for (const auto& kernel : kernels_of(build)) names += (names.empty() ? "" : ";") + kernel.signature.name;
    return names;
}

Info program_info(Program& program, cl_program_info name) {
    const Build build = program.last_build();
    switch (name) {
        case CL_PROGRAM_REFERENCE_COUNT:
            return program.references();
        case CL_PROGRAM_CONTEXT:
            return program.context->handle();
        case CL_PROGRAM_NUM_DEVICES:
            return cl_uint{1};
        case CL_PROGRAM_DEVICES:
            return cl_device_id{&the_device()};
        case CL_PROGRAM_SOURCE:
            return program.source.value_or("");
        case CL_PROGRAM_BINARY_SIZES:
            return binary_bytes(build).size();
        case CL_PROGRAM_NUM_KERNELS:
            return kernels_of(build).size();
        case CL_PROGRAM_KERNEL_NAMES:
            return kernel_names(build);
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

/// The binary alone is not written to `value`, but to where that points.
void get_program_info(cl_program handle, cl_program_info name, size_t capacity, void* value, size_t* size) {
    const auto program = Program::find(handle);
    if (name != CL_PROGRAM_BINARIES) return program_info(*program, name).reply(capacity, value, size);
    if (value != nullptr) {
        require(capacity >= sizeof(char*), CL_INVALID_VALUE);
        if (char* target = *static_cast<char**>(value)) std::ranges::copy(binary_bytes(program->last_build()), target);
    }
    give(size, sizeof(char*));
}

Info build_info(cl_program handle, cl_device_id device, cl_program_build_info name) {
    const Build build = Program::find(handle)->last_build();
    check_device(device);
    switch (name) {
        case CL_PROGRAM_BUILD_STATUS:
            return build.status;
        case CL_PROGRAM_BUILD_OPTIONS:
            return build.options;
        case CL_PROGRAM_BUILD_LOG:
            return build.log;
        case CL_PROGRAM_BINARY_TYPE:
            return build.binary == nullptr ? cl_program_binary_type{CL_PROGRAM_BINARY_TYPE_NONE} : build.binary->type;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
    table.clCreateProgramWithSource = entry<create_from_source>;
    table.clCreateProgramWithBinary = entry<create_from_binary>;
    table.clCreateProgramWithBuiltInKernels = entry<create_from_built_in_kernels>;
    table.clRetainProgram = entry<Program::retain>;
    table.clReleaseProgram = entry<Program::release>;
    table.clGetProgramInfo = entry<get_program_info>;
    table.clGetProgramBuildInfo = entry<build_info>;
}

}  // namespace qpulab::opencl
