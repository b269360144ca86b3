#pragma once

#include "compiler/emit/layout.h"

namespace qpulab::emit {

/// Fills in a variant's source lines, live ranges, places of variables and peak registers.
void describe_code(const mir::Function& function, const Layout& layout, isa::Variant& variant);

}  // namespace qpulab::emit
