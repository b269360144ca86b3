#pragma once

#include <cstdint>
#include <string>

#include "tests/fuzz/harness.h"

namespace qpulab::fuzz {

/// Changes text by whole words, numbers and lines. Most changes of single bytes stop at a reader's first check.
class WordMutator {
public:
    /// Its words and lines are those of the samples.
    explicit WordMutator(const Inputs& samples);

    [[nodiscard]] std::string mutate(std::string text, std::uint32_t seed) const;

private:
    Inputs words_;
    Inputs lines_;
};

}  // namespace qpulab::fuzz
