#pragma once

#include <string>
#include <vector>

#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::compiler {

/// A source lacks the kernel that the options name. The caller may know where that name was written.
struct UnknownKernel : InputError {
    UnknownKernel(const std::string& file, const std::string& name, const std::vector<std::string>& known)
        : InputError({file}, unknown_name("kernel", name, known) + (known.empty() ? "; the source has none" : "")) {}
};

}  // namespace qpulab::compiler
