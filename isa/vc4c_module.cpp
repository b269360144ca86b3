#include "isa/vc4c_module.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "isa/code_file.h"
#include "isa/program_check.h"
#include "support/error.h"

namespace qpulab::isa {
namespace {

constexpr std::string_view binary_magic = "\xaf\xbe\xad\xde\xaf\xbe\xad\xde";
constexpr std::uint64_t magic = 0xdeadbeafdeadbeaf;
constexpr std::uint32_t word_bytes = 8;
/// Each kernel gets its own copy of its code and the data, which a damaged header could multiply.
constexpr std::size_t max_loaded_words = std::size_t{1} << 25;

constexpr std::uint32_t bits(std::uint64_t word, int lowest, int width) {
    return static_cast<std::uint32_t>(word >> lowest & ((std::uint64_t{1} << width) - 1));
}

class ModuleReader {
public:
    ModuleReader(std::vector<std::uint64_t> words, bool is_hex) : words_(std::move(words)), is_hex_(is_hex) {}

    Program read() {
        if (take() != magic) throw Damage("it does not start with the magic number");
        const std::uint64_t header = take();
        data_ = words_at(bits(header, 10, 16), bits(header, 26, 20));
        stack_bytes_ = bits(header, 46, 16) * word_bytes;
        Program program;
        for (std::uint32_t count = bits(header, 0, 10); count != 0; --count) program.kernels.push_back(read_kernel());
        check_program(program);
        return program;
    }

private:
    std::span<const std::uint64_t> words_at(std::size_t first, std::size_t count) const {
        if (first + count > words_.size()) throw Damage("it is cut short");
        return std::span(words_).subspan(first, count);
    }

    std::span<const std::uint64_t> take_bytes(std::size_t bytes) {
        const auto words = words_at(next_, (bytes + word_bytes - 1) / word_bytes);
        next_ += words.size();
        return words;
    }

    std::uint64_t take() { return take_bytes(word_bytes).front(); }
    std::string take_text(std::size_t bytes) { return to_bin(take_bytes(bytes)).substr(0, bytes); }

    [[nodiscard]] std::vector<std::uint8_t> data_segment() const {
        const std::string text = to_bin(data_);
        std::vector<std::uint8_t> bytes(text.begin(), text.end());
        // The hex form has the bytes of these words, and of no others, reversed.
        for (auto word = bytes.begin(); is_hex_ && word != bytes.end(); word += word_bytes)
            std::reverse(word, word + word_bytes);
        return bytes;
    }

    Kernel read_kernel() {
        const std::uint64_t place = take();
        const std::uint64_t group = take();
        const std::uint64_t uses = take();
        Kernel kernel{.name = take_text(bits(place, 46, 10))};
        if (bits(group, 48, 8) > 1) throw Damage("a kernel runs several work-items on a QPU, which is not supported");
        if (bits(group, 0, 16) != 0) {
            kernel.required_local_size = {bits(group, 0, 16), std::max(bits(group, 16, 16), 1U),
                                          std::max(bits(group, 32, 16), 1U)};
        }
        const auto code = words_at(bits(place, 0, 24), bits(place, 24, 22));
        loaded_words_ += code.size() + data_.size();
        if (loaded_words_ > max_loaded_words) throw Damage("its kernels need more than 256 MiB");
        Vc4cLaunch launch{.implicit_uniforms = bits(uses, 0, 32), .stack_bytes = stack_bytes_};
        if (launch.implicit_uniforms >> Vc4cLaunch::implicit_uniform_count != 0)
            throw Damage("a kernel reads a uniform of no known kind");
        for (std::uint32_t count = bits(place, 56, 8); count != 0; --count) read_parameter(kernel, launch);
        for (std::uint32_t count = bits(uses, 32, 32); count != 0; --count) {
            take_bytes(std::max(bits(words_at(next_, 1).front(), 0, 16), 1U));
        }
        kernel.variants.push_back({.tiling = Tiling::groups,
                                   .code = {code.begin(), code.end()},
                                   .constants = data_segment(),
                                   .vc4c = launch});
        return kernel;
    }

    void read_parameter(Kernel& kernel, Vc4cLaunch& launch) {
        const std::uint64_t word = take();
        Parameter parameter{.name = take_text(bits(word, 18, 12))};
        parameter.type = {
            .kind = DataType::Kind::structure, .name = take_text(bits(word, 30, 12)), .size = bits(word, 0, 13)};
        if (bits(word, 59, 1) != 0) throw Damage("a kernel takes an image, which is not supported");
        auto passing = Vc4cLaunch::Passing::plain;
        if (bits(word, 49, 1) != 0) {
            passing = Vc4cLaunch::Passing::copy_in_memory;
        } else if (bits(word, 60, 1) != 0) {
            const std::uint32_t space = bits(word, 55, 4);
            parameter.kind = space == 4   ? Parameter::Kind::local_pointer
                             : space == 3 ? Parameter::Kind::constant_pointer
                                          : Parameter::Kind::global_pointer;
            parameter.type.size = 0;
            if (parameter.type.name.ends_with('*')) parameter.type.name.pop_back();
            if (space == 4 && bits(word, 54, 1) != 0) passing = Vc4cLaunch::Passing::in_vpm;
        }
        kernel.parameters.push_back(std::move(parameter));
        launch.parameters.push_back(passing);
    }

    std::vector<std::uint64_t> words_;
    bool is_hex_;
    std::size_t next_ = 0;
    std::span<const std::uint64_t> data_;
    std::uint32_t stack_bytes_ = 0;
    std::size_t loaded_words_ = 0;
};

}  // namespace

bool is_vc4c_module(std::string_view bytes) {
    return bytes.starts_with(binary_magic) || first_hex_word(bytes) == bits(magic, 0, 32);
}

Program parse_vc4c_module(std::string_view bytes, const std::string& file) {
    const bool is_hex = !bytes.starts_with(binary_magic);
    try {
        if (!is_hex && bytes.size() % word_bytes != 0) throw Damage("it is cut short");
        return ModuleReader(is_hex ? parse_hex(bytes, file) : parse_bin(bytes, file), is_hex).read();
    } catch (const Damage& damage) {
        throw InputError({file}, fmt::format("this VC4C module cannot be used: {}", damage.what()));
    }
}

}  // namespace qpulab::isa
