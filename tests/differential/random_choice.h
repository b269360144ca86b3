#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace qpulab::testing {

/// Uses no standard distribution, since those differ between libraries.
class RandomChoice {
public:
    explicit RandomChoice(std::uint32_t seed) : engine_(seed) {}

    std::uint32_t word() { return engine_(); }
    std::uint32_t below(std::size_t limit) { return word() % limit; }
    std::uint32_t between(std::uint32_t least, std::uint32_t most) { return least + below(most - least + 1); }
    bool one_in(std::uint32_t times) { return below(times) == 0; }

    const auto& among(const auto& choices) { return choices[below(std::size(choices))]; }

    template <typename Choice>
    Choice pick(std::initializer_list<Choice> choices) {
        return std::data(choices)[below(choices.size())];
    }

private:
    std::mt19937 engine_;
};

}  // namespace qpulab::testing
