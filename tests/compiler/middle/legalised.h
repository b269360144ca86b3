#pragma once

#include <string>

#include "compiler/middle/pipeline.h"

namespace qpulab::middle {

struct Legalised {
    std::string text;  ///< The function.
    std::string module;
    isa::Tiling tiling;
    std::string remarks;

    [[nodiscard]] int count(std::string_view word) const {
        int found = 0;
        for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
        return found;
    }
};

/// The first variant, with every pass on but one. `ID` is the global id along x.
inline Legalised legalised(const std::string& source, const isa::Guard& guard = {}, std::string_view disabled = "",
                           compiler::LaneUse lanes = compiler::LaneUse::items) {
    frontend::Unit unit({"k.cl", "#define ID get_global_id(0)\n" + source}, {});
    std::string remarks;
    const PassControl control{.is_on = [&](const auto& pass) { return pass.name != disabled; },
                              .verify_each = true,
                              .remark = [&](const auto& /*pass*/, const auto& /*position*/,
                                            const std::string& text) { remarks += text + '\n'; }};
    optimise(unit, control);
    const isa::Kernel& kernel = unit.kernels().at(0);
    const Mapping mapping = choose_mappings(unit, kernel, guard, lanes, control).mappings.front();
    const LegalKernel legal = legalise(unit, kernel, mapping, control);
    return {frontend::print(*legal.function), frontend::print(*legal.module), legal.tiling, remarks};
}

}  // namespace qpulab::middle
