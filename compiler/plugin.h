#pragma once

// The public interface for passes written outside this project (docs/pass-testing.md). This header, and those of
// compiler/mir/ that it includes, keep working in later releases, except for these, which are internal:
//
//   - Binding, ValueNames, Remark and Remarks::all
//   - of a Function, all but `stage`, `blocks`, `value_count` and `new_value`
//   - of isa/, all but Condition, SourceLine and Uniform
//   - the order of any enumeration, and of any struct's members but that new ones come last
//
// A plugin is a shared library that is built against the release that loads it, and defines:
//
//     extern "C" const qpulab::Plugin qpulab_plugin{{{.name = "my-pass", .after = "reuse-values", .run = my_pass}}};

#include <cstddef>
#include <string_view>
#include <vector>

#include "compiler/mir/definitions.h"
#include "compiler/mir/pass.h"

namespace qpulab {

struct PluginPass {
    std::string_view name;
    std::string_view summary;
    /// The pass that it follows, whether that is on or off: `select`, or a pass on machine IR.
    std::string_view after;
    /// The lowest optimisation level at which it runs unasked.
    int level = 1;
    mir::Changed (*run)(mir::Function&, mir::Remarks&) = nullptr;
};

struct Plugin {
    /// Changes whenever a plugin has to be built again. Raise the last term for a change that the others would miss.
    static constexpr std::size_t current_layout = sizeof(mir::Function) << 48 | sizeof(mir::Instruction) << 36 |
                                                  sizeof(mir::Block) << 26 | sizeof(PluginPass) << 16 |
                                                  static_cast<std::size_t>(mir::Opcode::end) << 8 | 1;

    std::vector<PluginPass> passes;
    std::size_t layout = current_layout;
};

}  // namespace qpulab
