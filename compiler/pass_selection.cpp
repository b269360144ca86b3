#include "compiler/pass_selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/spelling.h"

namespace qpulab::compiler {
namespace {

bool names(const std::vector<std::string>& list, std::string_view name) {
    return std::ranges::find(list, name) != list.end();
}

}  // namespace

void check_pass_names(const Options& options) {
    std::vector<std::string> known;
    for (const PassDescription& pass : describe_passes()) {
        known.emplace_back(pass.name);
        if (!names(options.disabled_passes, pass.name)) continue;
        if (!pass.optional) throw InputError(fmt::format("pass '{}' is required, and cannot be disabled", pass.name));
        if (names(options.enabled_passes, pass.name)) {
            throw InputError(fmt::format("pass '{}' is both enabled and disabled", pass.name));
        }
    }
    for (const auto* list : {&options.disabled_passes, &options.enabled_passes}) {
        for (const std::string& name : *list) {
            if (!names(known, name)) throw InputError(unknown_name("pass", name, known));
        }
    }
}

bool is_on(const PassDescription& pass, const Options& options) {
    if (!pass.optional || names(options.enabled_passes, pass.name)) return true;
    return options.level >= pass.level && !names(options.disabled_passes, pass.name);
}

}  // namespace qpulab::compiler
