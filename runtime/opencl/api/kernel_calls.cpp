#include <algorithm>
#include <cstring>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/device.h"
#include "runtime/opencl/kernel.h"

namespace qpulab::opencl {
namespace {

using ParameterKind = isa::Parameter::Kind;

cl_kernel create_kernel(cl_program handle, const char* name) {
    const auto program = Program::find(handle);
    const auto loan = program->lend_executable();
    require(name != nullptr, CL_INVALID_VALUE);
    for (const compiler::KernelInterface& kernel : loan->executable->kernels()) {
        if (kernel.signature.name == name) return Kernel::publish(std::make_shared<Kernel>(program, loan, kernel));
    }
    throw Error{CL_INVALID_KERNEL_NAME};
}

void create_all_kernels(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
    const auto program = Program::find(handle);
    const auto loan = program->lend_executable();
    const std::vector<compiler::KernelInterface>& all = loan->executable->kernels();
    if (kernels != nullptr) {
        require(capacity >= all.size(), CL_INVALID_VALUE);
        for (const auto& kernel : all) *kernels++ = Kernel::publish(std::make_shared<Kernel>(program, loan, kernel));
    }
    give(count, all.size());
}

Kernel::Argument buffer_argument(const Kernel& kernel, size_t size, const void* value) {
    require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
    cl_mem handle = nullptr;
    if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, size);
    if (handle == nullptr) return {runtime::BufferArgument{}};
    const auto buffer = Buffer::find(handle);
    require(buffer->context == kernel.program->context, CL_INVALID_MEM_OBJECT);
    return {runtime::BufferArgument{buffer->address, static_cast<std::uint32_t>(buffer->size)}, buffer};
}

void set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
    const auto kernel = Kernel::find(handle);
    require(index < kernel->interface.spellings.size(), CL_INVALID_ARG_INDEX);
    const isa::Parameter& parameter = kernel->interface.signature.parameters[index];
    if (kernel->interface.spellings[index].is_sampler)
        throw Error{size == sizeof(cl_sampler) ? CL_INVALID_SAMPLER : CL_INVALID_ARG_SIZE};
    if (parameter.kind == ParameterKind::value) {
        require(value != nullptr, CL_INVALID_ARG_VALUE);
        require(size == parameter.type.size, CL_INVALID_ARG_SIZE);
        const auto* bytes = static_cast<const std::uint8_t*>(value);
        kernel->set(index, {runtime::Bytes(bytes, bytes + size)});
    } else if (parameter.kind == ParameterKind::local_pointer) {
        require(value == nullptr, CL_INVALID_ARG_VALUE);
        require(size != 0, CL_INVALID_ARG_SIZE);
        kernel->set(index, {runtime::LocalArgument{static_cast<std::uint32_t>(std::min<size_t>(size, UINT32_MAX))}});
    } else {
        kernel->set(index, buffer_argument(*kernel, size, value));
    }
}

Info kernel_info(cl_kernel handle, cl_kernel_info name) {
    const auto kernel = Kernel::find(handle);
    switch (name) {
        case CL_KERNEL_FUNCTION_NAME:
            return kernel->interface.signature.name;
        case CL_KERNEL_NUM_ARGS:
            return static_cast<cl_uint>(kernel->interface.spellings.size());
        case CL_KERNEL_REFERENCE_COUNT:
            return kernel->references();
        case CL_KERNEL_CONTEXT:
            return kernel->program->context->handle();
        case CL_KERNEL_PROGRAM:
            return kernel->program->handle();
        case CL_KERNEL_ATTRIBUTES:
            return kernel->interface.attributes;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

/// Arrays and spills of the variant that assumes nothing, for one work-item.
cl_ulong private_bytes_of(const Kernel& kernel) {
    if (std::ranges::any_of(kernel.interface.spellings, &compiler::ParameterSpelling::is_sampler)) return 0;
    const auto code = kernel.loan->executable->code_for(kernel.interface.signature.name, {});
    return code->kernel.variants.back().private_bytes / isa::lane_count;
}

Info work_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name) {
    const auto kernel = Kernel::find(handle);
    if (device != nullptr) check_device(device);
    const isa::Extent required = kernel->interface.signature.required_local_size.value_or(isa::Extent{});
    switch (name) {
        case CL_KERNEL_WORK_GROUP_SIZE:
            return size_t{kernel->interface.signature.largest_group};
        case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
            return std::vector<size_t>(required.begin(), required.end());
        case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
            return size_t{isa::lane_count};
        case CL_KERNEL_LOCAL_MEM_SIZE:
            return cl_ulong{kernel->local_bytes()};
        case CL_KERNEL_PRIVATE_MEM_SIZE:
            return private_bytes_of(*kernel);
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

cl_kernel_arg_address_qualifier address_qualifier(ParameterKind kind) {
    if (kind == ParameterKind::global_pointer) return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (kind == ParameterKind::constant_pointer) return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    return kind == ParameterKind::local_pointer ? CL_KERNEL_ARG_ADDRESS_LOCAL : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_type_qualifier type_qualifier(const std::string& words) {
    const auto bit_for = [&](const char* word, int bit) { return words.find(word) == std::string::npos ? 0 : bit; };
    return bit_for("const", CL_KERNEL_ARG_TYPE_CONST) | bit_for("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
           bit_for("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
}

Info argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name) {
    const auto kernel = Kernel::find(handle);
    require(index < kernel->interface.spellings.size(), CL_INVALID_ARG_INDEX);
    require(kernel->loan->executable->has_argument_info(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    const isa::Parameter& parameter = kernel->interface.signature.parameters[index];
    const compiler::ParameterSpelling& spelling = kernel->interface.spellings[index];
    switch (name) {
        case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
            return address_qualifier(parameter.kind);
        case CL_KERNEL_ARG_ACCESS_QUALIFIER:
            return cl_kernel_arg_access_qualifier{CL_KERNEL_ARG_ACCESS_NONE};
        case CL_KERNEL_ARG_TYPE_NAME:
            return spelling.type;
        case CL_KERNEL_ARG_TYPE_QUALIFIER:
            return type_qualifier(spelling.qualifiers);
        case CL_KERNEL_ARG_NAME:
            return parameter.name;
        default:
            throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_kernel_calls(cl_icd_dispatch& table) {
    table.clCreateKernel = entry<create_kernel>;
    table.clCreateKernelsInProgram = entry<create_all_kernels>;
    table.clRetainKernel = entry<Kernel::retain>;
    table.clReleaseKernel = entry<Kernel::release>;
    table.clSetKernelArg = entry<set_argument>;
    table.clGetKernelInfo = entry<kernel_info>;
    table.clGetKernelWorkGroupInfo = entry<work_group_info>;
    table.clGetKernelArgInfo = entry<argument_info>;
}

}  // namespace qpulab::opencl
