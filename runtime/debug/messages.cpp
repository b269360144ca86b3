#include "runtime/debug/messages.h"

#include <array>
#include <charconv>
#include <optional>
#include <sstream>
#include <utility>

#include "support/failure.h"

namespace qpulab::debug {
namespace {

SourcePosition parse_position(std::string place) {
    SourcePosition position;
    for (std::size_t colon = 0; position.column == 0 && (colon = place.rfind(':')) != std::string::npos;) {
        std::uint32_t number = 0;
        const char* end = place.data() + place.size();
        if (std::from_chars(place.data() + colon + 1, end, number).ptr != end || number == 0) break;
        position.column = std::exchange(position.line, number);
        place.erase(colon);
    }
    position.file = std::move(place);
    return position;
}

std::optional<Message> parse_message(const std::string& line) {
    if (line.starts_with(' ')) return std::nullopt;
    const std::string padded = ": " + line;
    std::optional<Message> message;
    std::size_t earliest = std::string::npos;
    for (const std::string word : {"error", "fatal error", "warning", "note"}) {
        const std::size_t at = padded.find(": " + word + ": ");
        if (at >= earliest) continue;
        earliest = at;
        message = {parse_position(line.substr(0, at == 0 ? 0 : at - 2)), word.ends_with("error") ? "error" : word,
                   line.substr(at + word.size() + 2)};
    }
    return message;
}

}  // namespace

std::vector<Message> parse_messages(const std::string& printed) {
    std::vector<Message> messages;
    std::istringstream lines(printed);
    for (std::string line; std::getline(lines, line);) {
        if (auto message = parse_message(line)) messages.push_back(std::move(*message));
    }
    if (messages.empty() && !printed.empty()) messages.push_back({{}, "error", printed});
    return messages;
}

std::vector<Message> messages_of(const std::exception& error) {
    const auto* input = dynamic_cast<const InputError*>(&error);
    if (input == nullptr || input->reason().empty()) return parse_messages(failure_of(error).message);
    return {{input->position(), "error", input->reason()}};
}

}  // namespace qpulab::debug
