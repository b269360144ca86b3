#pragma once

#include <string>
#include <vector>

#include "support/error.h"

namespace qpulab::debug {

/// One message of a compiler, the assembler or the reader of launch files.
struct Message {
    SourcePosition position;
    std::string severity;  ///< `error`, `warning` or `note`.
    std::string text;
};

/// Takes apart what Clang, the passes and the assembler print. Their quotations of the source are dropped; text that
/// has no message in that form becomes one error.
[[nodiscard]] std::vector<Message> parse_messages(const std::string& printed);

/// What to show for a failure: at least one message.
[[nodiscard]] std::vector<Message> messages_of(const std::exception& error);

}  // namespace qpulab::debug
