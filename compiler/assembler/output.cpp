#include "compiler/assembler/output.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/spelling.h"

namespace qpulab::assembler {

std::vector<std::uint64_t> Output::code() const {
    std::vector<std::uint64_t> words;
    for (const Slot& slot : slots_) {
        const auto base = static_cast<std::uint32_t>(words.size() * isa::instruction_bytes + isa::branch_base_bytes);
        words.push_back(slot.word | (slot.target ? static_cast<std::uint32_t>(slot.target->offset) - base : 0));
    }
    return words;
}

std::vector<isa::Symbol> Output::symbols() const {
    std::vector<isa::Symbol> found;
    for (const auto& [key, label] : labels_) {
        const bool is_numbered = key.first.front() >= '0' && key.first.front() <= '9';
        if (is_numbered || label.offset % isa::instruction_bytes != 0) continue;
        found.push_back({key.first, static_cast<std::uint32_t>(label.offset / isa::instruction_bytes)});
    }
    std::ranges::sort(found, {}, [](const isa::Symbol& symbol) { return std::tie(symbol.instruction, symbol.name); });
    return found;
}

bool Output::is_settled() const {
    if (!guessed_) return true;
    return earlier_ != nullptr && labels_ == earlier_->labels_ && (!cloned_ahead_ || code() == earlier_->code());
}

std::int64_t Output::byte_offset() const {
    const std::size_t unfilled = is_in_data() ? (64 - data_bits_) / 8 : 0;
    return static_cast<std::int64_t>(position() * isa::instruction_bytes - unfilled);
}

void Output::define_label(const Token& name) {
    std::size_t& definitions = definitions_[std::string(name.text)];
    if (definitions != 0 && name.kind != Token::Kind::number) {
        throw LineError(name.column,
                        fmt::format("label '{}' is already defined; only a numbered label can be reused", name.text));
    }
    if (data_bits_ % 8 != 0) throw LineError(name.column, "a label must be on a byte boundary");
    labels_[{std::string(name.text), definitions++}] = Label{byte_offset()};
    separate();
}

Label Output::find_label(const Token& name) {
    LabelKey key{name.text, 0};
    if (name.kind == Token::Kind::number) {
        const bool forward = name.text.ends_with('f');
        if (forward || name.text.ends_with('b')) key.first.pop_back();
        const std::size_t definitions = definitions_[key.first];
        key.second = forward || definitions == 0 ? definitions : definitions - 1;
    }
    if (const auto found = labels_.find(key); found != labels_.end()) return found->second;
    guessed_ = true;
    if (earlier_ == nullptr) return Label{byte_offset()};
    if (const auto found = earlier_->labels_.find(key); found != earlier_->labels_.end()) return found->second;
    if (name.kind == Token::Kind::number) throw LineError(name.column, fmt::format("no label '{}' follows", key.first));
    std::vector<std::string> known;
    for (const isa::Symbol& symbol : earlier_->symbols()) known.push_back(symbol.name);
    throw LineError(name.column, unknown_name("label", name.text, known));
}

void Output::emit(Slot slot) {
    data_bits_ = 0;
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(position()), std::move(slot));
}

Slot* Output::joinable() {
    const std::size_t at = position();
    if (at == 0 || separated_at_ == at || !slots_[at - 1].open) return nullptr;
    // Joining the last delay slot would run the line on both sides of the branch.
    const std::size_t distance = isa::branch_delay_slots + 1;
    if (at >= distance && !slots_[at - distance].is_data && isa::decode(slots_[at - distance].word).is_branch())
        return nullptr;
    return &slots_[at - 1];
}

void Output::emit_bits(std::uint64_t bits, std::uint32_t width, const Origin& origin) {
    for (std::uint32_t index = 0; index < width; ++index) {
        if (!is_in_data()) emit({.origin = origin, .is_data = true});
        slots_[position() - 1].word |= (bits >> index & 1) << data_bits_;
        data_bits_ = (data_bits_ + 1) % 64;
    }
}

void Output::align(std::uint32_t bytes, std::int64_t base, const Origin& origin) {
    emit_bits(0, (8 - data_bits_ % 8) % 8, origin);
    for (auto gap = static_cast<std::uint32_t>((static_cast<std::uint64_t>(base) - byte_offset()) % bytes); gap != 0;) {
        if (gap >= isa::instruction_bytes && !is_in_data()) {
            emit({.word = isa::nop_word, .origin = origin});
            gap -= isa::instruction_bytes;
        } else {
            emit_bits(0, 8, origin);
            --gap;
        }
    }
}

void Output::clone(std::size_t index, const Origin& origin) {
    if (index < position()) return emit(slots_[index]);
    guessed_ = cloned_ahead_ = true;
    const bool known = earlier_ != nullptr && index < earlier_->slots_.size();
    emit(known ? earlier_->slots_[index] : Slot{.word = isa::nop_word, .origin = origin});
    if (!known && earlier_ != nullptr) throw LineError(origin.line.column, "'.clone' reaches past the end of the code");
}

bool Output::insert_before_last(std::size_t count) {
    held_back_ = count;
    data_bits_ = 0;
    return count != 0 && separated_at_ > position() && separated_at_ < slots_.size();
}

}  // namespace qpulab::assembler
