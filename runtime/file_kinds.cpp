#include "runtime/file_kinds.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/capture/capture_file.h"
#include "support/error.h"
#include "support/file_names.h"

namespace qpulab::runtime {

bool is_capture(const std::filesystem::path& path) { return extension_of(path) == capture_extension; }

void refuse_program(const std::filesystem::path& path, std::string_view command) {
    if (std::ranges::count(program_extensions, extension_of(path)) == 0) return;
    throw InputError(
        {path.string()},
        fmt::format("this is a program; '{}' takes the launch file (.toml) that names it, which 'init' writes",
                    command));
}

}  // namespace qpulab::runtime
