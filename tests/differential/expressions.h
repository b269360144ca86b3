#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/differential/random_choice.h"

namespace qpulab::testing {

/// An integer scalar or vector of OpenCL C.
struct IntegerType {
    unsigned bits = 32;
    bool is_signed = false;
    unsigned count = 1;

    [[nodiscard]] std::string name() const;
    [[nodiscard]] IntegerType scalar() const { return {bits, is_signed}; }

    bool operator==(const IntegerType&) const = default;
};

struct Variable {
    std::string name;
    IntegerType type;
    bool is_writable = true;
};

/// Makes expressions that have no side effect, and are defined for every value of the variables. They may use the
/// names that general_kernel.cpp declares in each kernel.
class Expressions {
public:
    /// Narrow and wide integers, and vectors, are each left out of some kernels.
    explicit Expressions(RandomChoice& random);

    IntegerType any_type();
    std::string of_type(const IntegerType& type, int depth);
    std::string condition(int depth);

    /// Fills in a pattern from left to right: `$` is an expression of the type, `#` one of `uint`, `@` a condition,
    /// `K` a constant of the type and `N` a small number. `T` names the type, and `U` its unsigned form.
    std::string fill(std::string_view pattern, const IntegerType& type, int depth);

    std::vector<Variable> variables;  ///< Those in scope.

private:
    std::string constant(const IntegerType& type);
    std::string leaf(const IntegerType& type);
    std::string converted(std::string text, IntegerType from, const IntegerType& to);
    std::string reinterpreted(const IntegerType& type, int depth);
    std::string division(const IntegerType& type, int depth);
    std::string swizzle(unsigned from_count, unsigned to_count);

    RandomChoice& random_;
    std::vector<unsigned> widths_{32, 32};
    bool has_vectors_;
};

}  // namespace qpulab::testing
