#include "runtime/debug/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/debug/code_map.h"
#include "runtime/load_program.h"
#include "support/file_names.h"

namespace qpulab::debug {

runtime::LaunchFile Request::launch_file() const {
    return launch_text ? runtime::parse_launch_file(*launch_text, path) : runtime::read_launch_file(path);
}

void Request::switch_pass(const std::string& name, bool is_on) {
    auto& asked = is_on ? compilation.enabled_passes : compilation.disabled_passes;
    auto& opposite = is_on ? compilation.disabled_passes : compilation.enabled_passes;
    if (std::erase(opposite, name) == 0) asked.push_back(name);
}

bool Request::is_switched(const std::string& name) const {
    return std::ranges::count(compilation.enabled_passes, name) +
               std::ranges::count(compilation.disabled_passes, name) !=
           0;
}

void Request::forget_switches() {
    compilation.enabled_passes.clear();
    compilation.disabled_passes.clear();
}

void Request::set_level(int level) {
    forget_switches();
    compilation = runtime::with_level_applied(compilation);
    compilation.build_options.push_back(fmt::format("-O{}", level));
}

std::optional<std::filesystem::path> launch_for(const std::filesystem::path& file) {
    if (extension_of(file) == ".toml" || runtime::is_capture(file)) return file;
    std::filesystem::path beside = std::filesystem::path(file).replace_extension(".toml");
    try {
        if (canonical_name(runtime::read_launch_file(beside).source) == canonical_name(file)) return beside;
    } catch (const InputError&) {
        return std::nullopt;
    }
    return std::nullopt;
}

}  // namespace qpulab::debug
