#include "compiler/middle/polynomial.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <algorithm>

namespace qpulab::middle {

Polynomial::Polynomial(const llvm::SCEV& expression) {
    int budget = 200;  // in terms, for products of sums grow exponentially
    *this = expand(expression, budget).value_or(unknown(&expression));
}

Polynomial Polynomial::unknown(const void* name) {
    Polynomial result;
    result.add_term({name}, 1);
    return result;
}

std::optional<Polynomial> Polynomial::expand(const llvm::SCEV& expression, int& budget) {
    Polynomial result;
    if (const auto* constant = llvm::dyn_cast<llvm::SCEVConstant>(&expression)) {
        result.add_term({}, constant->getValue()->getZExtValue());
        return result;
    }
    const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(&expression);
    const bool is_product = llvm::isa<llvm::SCEVMulExpr>(expression);
    if (recurrence != nullptr ? !recurrence->isAffine() : !is_product && !llvm::isa<llvm::SCEVAddExpr>(expression))
        return unknown(&expression);

    for (const auto [index, operand] : llvm::enumerate(expression.operands())) {
        const std::optional<Polynomial> part = expand(*operand, budget);
        if (!part) return std::nullopt;
        const Polynomial term =
            recurrence != nullptr && index == 1 ? part->times(unknown(recurrence->getLoop())) : *part;
        result = is_product && index != 0 ? result.times(term) : result + term;
        budget -= static_cast<int>(result.terms_.size()) + 1;
        if (budget < 0) return std::nullopt;
    }
    return result;
}

void Polynomial::add_term(const Product& product, std::uint32_t coefficient) {
    terms_[product] += coefficient;
    if (terms_[product] == 0) terms_.erase(product);
}

Polynomial Polynomial::plus(const Polynomial& other, std::uint32_t factor) const {
    Polynomial sum = *this;
    for (const auto& [product, coefficient] : other.terms_) sum.add_term(product, factor * coefficient);
    return sum;
}

Polynomial Polynomial::times(const Polynomial& other) const {
    Polynomial result;
    for (const auto& [left, left_coefficient] : terms_) {
        for (const auto& [right, right_coefficient] : other.terms_) {
            Product product;
            std::ranges::merge(left, right, std::back_inserter(product));
            result.add_term(product, left_coefficient * right_coefficient);
        }
    }
    return result;
}

std::optional<std::uint32_t> Polynomial::constant() const {
    if (terms_.empty()) return 0;
    return terms_.size() == 1 && terms_.begin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

bool Polynomial::looks_negative() const {
    const bool has_unknowns = !constant();
    return !terms_.empty() && std::ranges::all_of(terms_, [&](const auto& term) {
        return (has_unknowns && term.first.empty()) || static_cast<std::int32_t>(term.second) < 0;
    });
}

}  // namespace qpulab::middle
