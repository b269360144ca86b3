#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "isa/program.h"

namespace qpulab::compiler {

/// A parameter as the source declares it.
struct ParameterSpelling {
    std::string type;        ///< `uint4*`.
    std::string qualifiers;  ///< Any of `const`, `restrict` and `volatile`.
    bool is_sampler = false;
};

/// What a host can ask about a kernel before there is any code for it.
struct KernelInterface {
    isa::Kernel signature;  ///< Without variants.
    std::vector<ParameterSpelling> spellings;
    std::string attributes;         ///< `reqd_work_group_size(8,8,1) vec_type_hint(float4)`.
    std::uint64_t local_bytes = 0;  ///< Of its own `__local` variables.
};

/// The kernels of an object, in order. Throws the InputError that compile() would, in a fraction of its time. The one
/// exception is a sampler parameter, which is described although the kernel cannot be compiled.
[[nodiscard]] std::vector<KernelInterface> check_kernels(const Source& object);

}  // namespace qpulab::compiler
