#include "runtime/vc4c/signature.h"

#include <fmt/core.h>

#include "runtime/data/scalars.h"
#include "support/error.h"

namespace qpulab::runtime::vc4c {

void complete_signature(isa::Kernel& kernel, const SourceKernel& source, const std::string& file) {
    std::optional<isa::Kernel> original;
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
        isa::Parameter& parameter = kernel.parameters[index];
        const isa::DataType given = parameter.type;
        if (const auto type = builtin_type(given.name == "void" ? "uchar" : given.name)) {
            parameter.type = *type;
            continue;
        }
        if (!original) original = source();
        if (!original) {
            throw InputError({file}, fmt::format("the module does not say what '{}' is, the type of '{}': name the "
                                                 "OpenCL C source in the launch file, and the module with --source",
                                                 given.name, parameter.name));
        }
        if (original->parameters.size() != kernel.parameters.size() ||
            original->parameters[index].kind != parameter.kind) {
            throw InputError({file},
                             fmt::format("kernel '{}' has other parameters here than in its source", kernel.name));
        }
        parameter.type = original->parameters[index].type;
        const bool is_copied =
            kernel.variants.front().vc4c->parameters[index] == isa::Vc4cLaunch::Passing::copy_in_memory;
        if (is_copied && parameter.type.size != given.size) {
            throw InputError(
                {file},
                fmt::format("VC4C gives '{}' {} bytes, but in OpenCL C it has {}: the kernel would misread '{}'",
                            given.name, given.size, parameter.type.size, parameter.name));
        }
    }
}

}  // namespace qpulab::runtime::vc4c
