#include "tests/fuzz/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "compiler/assembler/assembler.h"

namespace qpulab::fuzz {

std::map<std::string, Harness>& harnesses() {
    static std::map<std::string, Harness> all;
    return all;
}

void require(bool holds, std::string_view promise) {
    if (holds) return;
    fmt::print(stderr, "It is not true that {}.\n", promise);
    std::abort();
}

std::vector<std::filesystem::path> project_files(const char* folder, const char* extension) {
    std::vector<std::filesystem::path> files;
    const std::filesystem::path root = QPULAB_SOURCE_DIR;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
        if (entry.path().extension() == extension) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

std::vector<isa::Program> assembled_programs() {
    std::vector<isa::Program> programs;
    for (const char* folder : {"kernels/assembly", "kernels/probes"}) {
        for (const auto& file : project_files(folder, ".qasm")) {
            programs.push_back(assembler::assemble_file(file).program);
        }
    }
    return programs;
}

}  // namespace qpulab::fuzz
