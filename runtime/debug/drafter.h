#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runtime/launch/draft.h"

namespace qpulab::debug {

/// Drafts launch files, to lie beside it, for a program that has none.
class Drafter {
public:
    /// Compiles the program. `options` are as they will stand in the launch file.
    Drafter(std::filesystem::path source, std::string options);

    [[nodiscard]] const std::filesystem::path& source() const { return source_; }
    [[nodiscard]] const std::string& options() const { return options_; }
    [[nodiscard]] const std::vector<isa::Kernel>& kernels() const { return kernels_; }
    /// Why there are no kernels.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    /// The guess that `qpulab init` would write. The first call for a kernel runs it, perhaps several times.
    const runtime::Draft& guess(std::size_t kernel);

    /// Throws InputError if the draft, saved at `path`, could not launch the kernel.
    void check(std::size_t kernel, const runtime::Draft& draft, const std::filesystem::path& path) const;

private:
    std::filesystem::path source_;
    std::string options_;
    std::vector<isa::Kernel> kernels_;
    std::string fault_;
    std::map<std::size_t, runtime::Draft> guesses_;
};

}  // namespace qpulab::debug
