#include "tests/fuzz/word_mutator.h"

#include <algorithm>
#include <cctype>
#include <random>
#include <set>

namespace qpulab::fuzz {
namespace {

using CharacterTest = bool (*)(unsigned char);

bool is_in_word(unsigned char character) { return std::isalnum(character) != 0 || character == '_'; }
bool is_in_number(unsigned char character) { return std::isdigit(character) != 0; }
bool is_in_line(unsigned char character) { return character != '\n'; }

Inputs runs_of(const Inputs& samples, CharacterTest belongs) {
    std::set<std::string> runs;
    for (const std::string& sample : samples) {
        for (auto end = sample.begin(); end != sample.end();) {
            const auto start = std::find_if(end, sample.end(), belongs);
            end = std::find_if_not(start, sample.end(), belongs);
            runs.emplace(start, end);
        }
    }
    return {runs.begin(), runs.end()};
}

/// Replaces the first run of such characters that reaches `place` or lies after it.
void replace_run(std::string& text, std::size_t place, CharacterTest belongs, const std::string& replacement) {
    const auto inside = std::find_if(text.begin() + static_cast<std::ptrdiff_t>(place), text.end(), belongs);
    const auto start = std::find_if_not(std::make_reverse_iterator(inside), text.rend(), belongs).base();
    text.replace(start, std::find_if_not(inside, text.end(), belongs), replacement);
}

/// Mostly a power of two or a neighbour of one, where sums and products overflow.
std::string awkward_number(std::minstd_rand& random) {
    static const Inputs others{"0", "0.5", "1e38", "1e308", "1e-320", "nan", "inf", "99999999999999999999"};
    const std::string sign = random() % 6 == 0 ? "-" : "";
    if (random() % 6 == 0) return sign + others[random() % others.size()];
    const unsigned power = random() % 2 == 0 ? random() % 64 : (8U << random() % 4) - 1;
    return sign + std::to_string((std::uint64_t{1 + random() % 2} << power) + random() % 3 - 1);
}

}  // namespace

WordMutator::WordMutator(const Inputs& samples)
    : words_(runs_of(samples, is_in_word)), lines_(runs_of(samples, is_in_line)) {}

std::string WordMutator::mutate(std::string text, std::uint32_t seed) const {
    std::minstd_rand random(seed);
    const std::size_t place = random() % (text.size() + 1);
    switch (random() % 6) {
        case 0:
            replace_run(text, place, is_in_number, awkward_number(random));
            break;
        case 1:
            replace_run(text, place, is_in_number, std::to_string(random() % 34));
            break;
        case 2:
        case 3:
            replace_run(text, place, is_in_word, words_[random() % words_.size()]);
            break;
        case 4:
            replace_run(text, place, is_in_line, "");
            break;
        default:
            text.insert(std::min(text.find('\n', place), text.size()), "\n" + lines_[random() % lines_.size()]);
    }
    return text;
}

}  // namespace qpulab::fuzz
