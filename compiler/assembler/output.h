#pragma once

// The code and labels that one pass over the source has produced.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/assembler/encoder.h"
#include "isa/debug_info.h"

namespace qpulab::assembler {

/// The chain of macro calls and includes that led to a line, ready to follow a message.
using Chain = std::shared_ptr<const std::string>;

struct Origin {
    isa::SourceLine line;
    Chain chain;
};

/// Eight bytes of the program.
struct Slot {
    std::uint64_t word = 0;
    Origin origin;
    bool is_data = false;
    std::optional<Label> target;
    std::shared_ptr<const Statement> open;  ///< Its statement, if the next line may join it.
};

class Output {
public:
    /// A label that is used before it is defined takes its place from the pass before, if there was one.
    explicit Output(const Output* earlier_pass) : earlier_(earlier_pass) {}

    [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
    [[nodiscard]] std::vector<std::uint64_t> code() const;
    [[nodiscard]] std::vector<isa::Symbol> symbols() const;

    /// Whether this pass has relied on the one before, and whether all that it took from there has held.
    [[nodiscard]] bool has_guessed() const { return guessed_; }
    [[nodiscard]] bool is_settled() const;

    void define_label(const Token& name);
    Label find_label(const Token& name);
    /// Keeps the next instruction from joining the one before.
    void separate() { separated_at_ = position(); }

    void emit(Slot slot);
    /// The instruction that a line starting with `;` may join, or null.
    [[nodiscard]] Slot* joinable();
    void emit_bits(std::uint64_t bits, std::uint32_t width, const Origin& origin);
    /// Pads until the byte offset less `base` is a multiple of `bytes`: with zeros, then with whole nops.
    void align(std::uint32_t bytes, std::int64_t base, const Origin& origin);
    void clone(std::size_t index, const Origin& origin);

    /// Puts new instructions before the last `count`. Returns whether one of those has a label.
    bool insert_before_last(std::size_t count);
    [[nodiscard]] bool is_in_data() const { return data_bits_ != 0; }

private:
    /// A numbered label can be defined many times, so its key counts the definitions before it.
    using LabelKey = std::pair<std::string, std::size_t>;

    [[nodiscard]] std::size_t position() const { return slots_.size() - held_back_; }
    [[nodiscard]] std::int64_t byte_offset() const;

    const Output* earlier_;
    std::vector<Slot> slots_;
    std::map<LabelKey, Label> labels_;
    std::map<std::string, std::size_t, std::less<>> definitions_;
    std::size_t held_back_ = 0;
    std::uint32_t data_bits_ = 0;  ///< Filled in the last slot, if data has left it part full.
    std::optional<std::size_t> separated_at_;
    bool guessed_ = false;
    bool cloned_ahead_ = false;
};

}  // namespace qpulab::assembler
