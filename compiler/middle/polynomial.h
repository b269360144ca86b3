#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace llvm {
class SCEV;
}  // namespace llvm

namespace qpulab::middle {

/// An address as a sum of products, modulo 2^32. Scalar evolution leaves (y + 1) * w as it is, and so cannot see that
/// it is as far from y * w as that is from (y - 1) * w.
class Polynomial {
public:
    explicit Polynomial(const llvm::SCEV& expression);

    [[nodiscard]] Polynomial operator+(const Polynomial& other) const { return plus(other, 1); }
    [[nodiscard]] Polynomial operator-(const Polynomial& other) const { return plus(other, -1); }
    bool operator==(const Polynomial&) const = default;

    [[nodiscard]] std::optional<std::uint32_t> constant() const;
    /// Whether it is negative for all unknowns that are large and positive, as sizes and pitches usually are.
    [[nodiscard]] bool looks_negative() const;

private:
    /// The unknowns of one term, sorted: expressions, and loops, which stand for their count of passes.
    using Product = std::vector<const void*>;

    Polynomial() = default;
    [[nodiscard]] static Polynomial unknown(const void* name);
    [[nodiscard]] static std::optional<Polynomial> expand(const llvm::SCEV& expression, int& budget);
    [[nodiscard]] Polynomial plus(const Polynomial& other, std::uint32_t factor) const;
    [[nodiscard]] Polynomial times(const Polynomial& other) const;
    void add_term(const Product& product, std::uint32_t coefficient);

    std::map<Product, std::uint32_t> terms_;
};

}  // namespace qpulab::middle
