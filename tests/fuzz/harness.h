#pragma once

// What the fuzzers share. docs/robustness.md says how to run them.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace qpulab::fuzz {

using Inputs = std::vector<std::string>;

struct Harness {
    /// Valid inputs, made from the project's own files.
    Inputs (*seeds)() = nullptr;
    /// May throw InputError. Any other exception is a fault.
    void (*try_input)(std::string_view input) = nullptr;
    /// Whether it is worth changing whole words and numbers.
    bool is_text = false;
};

[[nodiscard]] std::map<std::string, Harness>& harnesses();

/// Each harness's file has one of these.
struct Registration {
    Registration(const char* name, const Harness& harness) { harnesses().emplace(name, harness); }
};

/// Aborts unless the promise holds.
void require(bool holds, std::string_view promise);

/// The project's files in a folder and below it, in order of name.
[[nodiscard]] std::vector<std::filesystem::path> project_files(const char* folder, const char* extension);

/// The programs of kernels/assembly and kernels/probes.
[[nodiscard]] std::vector<isa::Program> assembled_programs();

}  // namespace qpulab::fuzz
