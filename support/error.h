#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace qpulab {

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct SourcePosition {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

/// `file:line:column: severity: message`, without the parts of the position that are unknown.
[[nodiscard]] std::string format_message(const SourcePosition& position, std::string_view severity,
                                         std::string_view message);

/// The user's input cannot be used. `what()` is the whole message, ready to print.
/// A fault of our own is a std::logic_error instead.
class InputError : public std::runtime_error {
public:
    /// Marks text that already has its positions and severities, such as Clang's.
    struct Formatted {
        std::string text;
    };

    explicit InputError(std::string_view message);
    InputError(const SourcePosition& position, std::string_view message);
    explicit InputError(const Formatted& formatted);

    /// The parts of the message, for a caller that shows it in another way. Formatted text has neither.
    [[nodiscard]] const SourcePosition& position() const { return position_; }
    [[nodiscard]] const std::string& reason() const { return reason_; }

private:
    SourcePosition position_;
    std::string reason_;
};

}  // namespace qpulab
