#pragma once

// Source files, split into tokens once, with the lines that open and close each block matched up.

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "compiler/assembler/lexer.h"

namespace qpulab::assembler {

struct Line {
    std::uint32_t file = 0;
    std::uint32_t number = 0;
    std::vector<Token> tokens;
    std::size_t directive_at = 0;  ///< The first token after any labels.
    /// Lines from here to the next clause or the end of the block that this line begins or continues; else 0.
    std::size_t block_length = 0;
};

/// A directive's usual name: `endr` for `endrep`, `set` for `equ`.
[[nodiscard]] std::string_view usual_directive(std::string_view name);

class Sources {
public:
    /// Blank lines are left out. Throws InputError if the blocks do not match.
    const std::vector<Line>& add(const std::string& name, std::string text);

    /// Reads each file only once.
    const std::vector<Line>& load(const std::filesystem::path& path);

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    struct File {
        std::string text;
        std::vector<Line> lines;
    };

    std::deque<File> files_;
    std::size_t tokens_ = 0;
    std::vector<std::string> names_;
    std::map<std::filesystem::path, const std::vector<Line>*> loaded_;
};

}  // namespace qpulab::assembler
