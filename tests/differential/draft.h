#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tests/differential/generator.h"
#include "tests/differential/random_choice.h"

namespace qpulab::testing {

/// An array in any address space, seen as holding `uint` whatever its elements are.
struct Array {
    std::string name;
    std::string type;
    int columns = 0;  ///< Not 0 if it is declared with two dimensions.

    [[nodiscard]] std::string at(const std::string& index) const;
    [[nodiscard]] std::string read(const std::string& index) const { return to_uint(at(index)); }
    /// A whole statement.
    [[nodiscard]] std::string write(const std::string& index, const std::string& value) const;

    [[nodiscard]] std::string to_uint(const std::string& element) const;
    [[nodiscard]] std::string from_uint(const std::string& value) const;
};

struct Shape {
    int width = 1;
    int height = 1;

    [[nodiscard]] int size() const { return width * height; }
};

/// A small kernel and its launch, as they are being written. The kernel has these names:
///
/// - `x`, `y` and `item`: the work-item's place in the range, all `int` or all `uint`;
/// - `lx`, `ly` and `member`: its place in the group, if the kernel needs groups;
/// - `noise`, a random word for each work-item, and `salt`, a number below 1000 that all share;
/// - `digest`, which gathers what was read.
class Draft {
public:
    Draft(RandomChoice& choices, bool needs_groups);

    /// In the text, each `#` becomes some `uint` and each `@` some condition.
    void line(std::string_view text);
    /// Starts a block under `heading`.
    void open(const std::string& heading) { line(heading + " {"); }
    void close() { line("}"); }
    /// Starts a loop from 0, and returns its counter, an `int`.
    std::string open_loop(const std::string& trips);
    /// A statement that is sometimes under a condition.
    void perhaps_guarded(const std::string& statement);
    /// Declares a variable, and returns its name.
    std::string let(const std::string& type, const std::string& value);
    void absorb(const std::string& value);
    /// Gives `digest` to a motif that stores it, so that the kernel needs no other store.
    std::string take_digest();

    std::string new_name(char stem) { return fmt::format("{}{}", stem, names_++); }
    int between(int least, int most) { return least + static_cast<int>(random.below(most - least + 1)); }
    /// Mostly a word.
    std::string scalar_type();

    /// Buffers. Unless a `fill` is given, integers are random, and floats count from 0.
    Array input(const std::string& type, int count);
    Array buffer(const std::string& type, int count, const std::string& fill = "");
    Array local_argument(const std::string& type, int count);
    /// An `int` that is known only at run time.
    std::string argument(int value);
    /// A literal or an argument.
    std::string number(int value);
    /// An `int` from 0 to `most`, which all work-items may or may not share.
    std::string trips(int most);
    /// An `int` below `limit`: one that all work-items share, and one of any kind.
    std::string uniform_index(int limit);
    std::string any_index(int limit);

    RandomKernel finish();

    RandomChoice& random;
    Shape range;
    Shape group;

private:
    void choose_range();
    void declare_ids();
    void add_parameter(const std::string& type, const std::string& name, const std::string& setting);
    Array add_buffer(const std::string& qualifiers, const std::string& type, int count, const std::string& fill);

    bool needs_groups_;
    bool is_digest_pending_ = false;
    int names_ = 0;
    std::string parameters_;
    std::string body_;
    std::string launch_;
};

}  // namespace qpulab::testing
