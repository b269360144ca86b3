#include "compiler/emit/emit.h"

#include <fmt/core.h>

#include <stdexcept>

#include "compiler/emit/debug_info.h"
#include "isa/restrictions.h"

namespace qpulab::emit {

isa::Variant emit(const mir::Function& function) {
    const Layout layout = lay_out(function);
    isa::Variant variant = function.variant;
    for (const Word& word : layout.words) variant.code.push_back(isa::encode(word.instruction));
    if (const auto violations = isa::check_restrictions(variant.code); !violations.empty()) {
        throw std::logic_error(fmt::format("instruction {} of kernel '{}': {}", violations.front().instruction,
                                           function.kernel.name, violations.front().message));
    }
    describe_code(function, layout, variant);
    return variant;
}

}  // namespace qpulab::emit
