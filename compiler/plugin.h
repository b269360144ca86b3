#pragma once

// The public interface for passes written outside this project (docs/pass-testing.md). This header, and those of
// compiler/mir/ that it includes, keep working in later releases but for the members that they mark internal.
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
    /// Changes whenever a plugin has to be built again.
    static constexpr std::size_t current_layout = sizeof(mir::Function) << 32 | sizeof(mir::Instruction) << 16 | 1;

    std::vector<PluginPass> passes;
    std::size_t layout = current_layout;
};

}  // namespace qpulab
