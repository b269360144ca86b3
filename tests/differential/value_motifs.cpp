// Vectors, floats and private arrays: what a work-item keeps in registers.

#include <array>
#include <vector>

#include "tests/differential/motifs.h"

namespace qpulab::testing {
namespace {

using fmt::format;

/// For each work-item `rows` vectors, or scalars if `width` is 1, reached by vloadN and vstoreN or through a pointer.
class VectorBuffer {
public:
    VectorBuffer(Draft& draft, const std::string& scalar, int width, int rows, bool is_written)
        : width_(width), is_indexed_(width == 1 || draft.random.one_in(2)) {
        const int items = draft.range.size();
        const int offset = is_indexed_ ? 0 : draft.random.pick({0, 0, 0, 1, 4});
        const std::string type = is_indexed_ && width > 1 ? format("{}{}", scalar, width) : scalar;
        const int count = items * rows * (is_indexed_ ? 1 : width) + offset;
        const std::string name = (is_written ? draft.buffer(type, count) : draft.input(type, count)).name;
        start_ = offset == 0 ? name : format("{} + {}", name, draft.number(offset));
        const bool is_by_item = rows == 1 || draft.random.one_in(2);
        before_row_ = is_by_item ? format("item * {} + ", rows) : format("item + {} * ", draft.number(items));
    }

    [[nodiscard]] std::string load(const std::string& row) const {
        if (is_indexed_) return format("{}[{}{}]", start_, before_row_, row);
        return format("vload{}({}{}, {})", width_, before_row_, row, start_);
    }

    [[nodiscard]] std::string store(const std::string& row, const std::string& value) const {
        if (is_indexed_) return format("{} = {};", load(row), value);
        return format("vstore{}({}, {}{}, {});", width_, value, before_row_, row, start_);
    }

private:
    int width_;
    bool is_indexed_;
    std::string start_;
    std::string before_row_;
};

// {0} and {1} are vectors, {2} is their type and {3} its unsigned form. Whatever could overflow is done unsigned.
constexpr std::array vector_operations{
    "as_{2}(as_{3}({0}) + as_{3}({1}))",
    "as_{2}(as_{3}({0}) - as_{3}({1}))",
    "as_{2}(as_{3}({0}) * as_{3}({1}))",
    "as_{2}(as_{3}({0}) << as_{3}({1}))",
    "{0} >> 3",
    "{0} ^ {1}",
    "{0} / ({2})(7)",
    "min({0}, {1})",
    "add_sat({0}, {1})",
    "hadd({0}, {1})",
    "as_{2}({0} < {1})",
    "({0} > {1} ? {0} : ~{1})",
    "select({0}, {1}, {0} < ({2})(50))",
    "(@ ? {0} : {1})",
    "shuffle({0}, as_{3}({1}))",
    "shuffle2({0}, {1}, as_{3}({0} >> 2))",
    "({2})({0}.hi, {1}.lo)",
    "({2})({0}.even, {1}.odd)",
};

class VectorWriter {
public:
    explicit VectorWriter(Draft& draft)
        : draft_(draft),
          random_(draft.random),
          width_(random_.pick({4, 8, 16, 16})),
          scalar_(any_scalar()),
          type_(format("{}{}", scalar_, width_)),
          unsigned_type_(type_.starts_with('u') ? type_ : "u" + type_) {}

    void write() {
        const int rows = draft_.range.size() > 600 ? 1 : random_.pick({1, 1, 3, 5});
        for (int left = draft_.between(1, 3); left > 0; --left) vectors_.push_back(draft_.let(type_, load(1, "0")));
        const std::string row = rows > 1 ? draft_.open_loop(draft_.trips(rows)) : "0";
        if (rows > 1) draft_.line(format("{} ^= {};", vectors_.front(), load(rows, row)));
        for (int left = draft_.between(1, 5); left > 0; --left) statement();
        if (rows > 1 && random_.one_in(2)) store(rows, row, any_vector());
        if (rows > 1) draft_.close();
        std::string all = vectors_.front();
        for (std::size_t i = 1; i < vectors_.size(); ++i) all += " ^ " + vectors_[i];
        store(1, "0", all);
    }

private:
    std::string any_scalar() {
        return random_.pick({"uint", "uint", "int", "int", "uchar", "uchar", "char", "ushort", "short"});
    }
    std::string any_vector() { return random_.among(vectors_); }
    std::string component() { return format(".s{:x}", random_.below(width_)); }

    std::string converted(const std::string& scalar, const std::string& value) {
        return format("convert_{}{}{}({})", scalar, width_, random_.one_in(3) ? "_sat" : "", value);
    }

    std::string load(int rows, const std::string& row) {
        const std::string scalar = random_.one_in(3) ? any_scalar() : scalar_;
        return converted(scalar_, VectorBuffer(draft_, scalar, width_, rows, false).load(row));
    }

    void store(int rows, const std::string& row, const std::string& value) {
        const std::string scalar = random_.one_in(3) ? any_scalar() : scalar_;
        const VectorBuffer out(draft_, scalar, width_, rows, true);
        draft_.perhaps_guarded(out.store(row, converted(scalar, value)));
        if (random_.one_in(6)) draft_.absorb("(uint)" + out.load(row) + component());
    }

    /// A rotation, a reversal, one component everywhere, or any choice.
    std::string swizzle() {
        const int step = random_.pick({1, 1, width_ - 1, 0, -1});
        const int first = draft_.between(0, width_ - 1);
        std::string text = ".s";
        for (int i = 0; i < width_; ++i) {
            text += format("{:x}", step < 0 ? draft_.between(0, width_ - 1) : (first + i * step) % width_);
        }
        return text;
    }

    std::string operand() {
        if (random_.one_in(6)) return format("({})(({})#)", type_, scalar_);
        if (random_.one_in(8)) {
            std::string list = "1";
            for (int i = 1; i < width_; ++i) list += format(", {}", random_.below(100));
            return format("(({})({}))", type_, list);
        }
        const std::string vector = any_vector();
        return random_.one_in(3) ? vector + swizzle() : vector;
    }

    void statement() {
        const std::string target = any_vector();
        const std::string other = operand();
        switch (random_.below(12)) {
            case 0:
                return draft_.absorb("(uint)" + target + component());
            case 1:
                return draft_.perhaps_guarded(format("{}{} = ({})#;", target, component(), scalar_));
            case 2:
                return draft_.absorb(format("{}({} > {})", random_.pick({"any", "all"}), target, other));
            case 3:
                return draft_.line(format("{0}.{1} = ({2}).hi;", target, random_.pick({"lo", "odd"}), other));
            default: {
                const std::string value =
                    format(fmt::runtime(random_.among(vector_operations)), target, other, type_, unsigned_type_);
                draft_.perhaps_guarded(format("{} = {};", target, value));
            }
        }
    }

    Draft& draft_;
    RandomChoice& random_;
    int width_;
    std::string scalar_;
    std::string type_;
    std::string unsigned_type_;
    std::vector<std::string> vectors_;
};

// {0} and {1} are multiples of a quarter up to 128, and so all of these are multiples of a quarter below 2^13.
constexpr std::array float_terms{
    "{0} * {1}",
    "mad({0}, {1}, {0})",
    "{0} - {1} * 3.0f",
    "129.0f + {0}",
    "fmin({0}, {1})",
    "fmax({0} * {1}, 0.0f)",
    "fabs({0}) - {1}",
    "floor({0}) * {1}",
    "-{0}",
    "({0} < {1} ? {0} : {1} * 2.0f)",
    "clamp({0}, -3.5f, 20.0f)",
    "{1} / 4.0f",
};

}  // namespace

void integer_vectors(Draft& draft) { VectorWriter(draft).write(); }

void exact_floats(Draft& draft) {
    const int width = draft.random.pick({1, 1, 4, 8, 16, 16});
    const std::string suffix = width == 1 ? "" : std::to_string(width);
    const std::string type = "float" + suffix;
    const int rows = draft.range.size() > 600 ? 1 : draft.random.pick({1, 4, 7});
    const auto small = [&](const std::string& row) {
        return format("convert_{}({})", type, VectorBuffer(draft, "char", width, rows, false).load(row));
    };

    // The sum starts below 2^18 and takes at most 21 terms, so it fits 24 bits with its quarters.
    const VectorBuffer out(draft, "float", width, 1, true);
    const std::string sum =
        draft.let(type, format("{} * {}", out.load("0"), draft.random.pick({"1.0f", "-0.5f", "(float)(salt % 4)"})));
    const std::string row = rows > 1 ? draft.open_loop(draft.trips(rows)) : "0";
    const std::string quarters = draft.let(type, small(row) + " * 0.25f");
    const std::string whole = draft.let(type, draft.random.one_in(3) ? "(float)(# % 100)" : small(row));
    for (int left = draft.between(1, 3); left > 0; --left) {
        const std::string term = format(fmt::runtime(draft.random.among(float_terms)), quarters, whole);
        draft.perhaps_guarded(format("{} {} {};", sum, draft.random.pick({"+=", "-="}), term));
    }
    if (rows > 1) draft.close();
    draft.line(out.store("0", sum));
    // Floats are compared with a tolerance, and integers are not.
    if (draft.random.one_in(3)) return;
    draft.line(VectorBuffer(draft, "int", width, 1, true).store("0", format("convert_int{}({} * 4.0f)", suffix, sum)));
}

void private_array(Draft& draft) {
    const int size = draft.random.pick({2, 3, 4, 5, 8, 9, 16, 24});
    const Array array{draft.new_name('a'), draft.scalar_type(), size % 4 == 0 && draft.random.one_in(4) ? 2 : 0};
    const std::string extent = array.columns == 0 ? format("[{}]", size) : format("[{}][2]", size / 2);
    draft.line(format("{} {}{};", array.type, array.name, extent));
    const std::string each = format("for (int i = 0; i < {}; ++i)", size);
    draft.line(each + " " + array.write("i", draft.random.pick({"0", "# + i", "noise >> i"})));

    const bool loops = draft.random.one_in(2);
    const std::string counter = loops ? draft.open_loop(draft.trips(size)) : "";
    const auto index = [&] {
        return loops && draft.random.one_in(3) ? counter : draft.let("int", draft.any_index(size));
    };
    for (int left = draft.between(1, 4); left > 0; --left) {
        const std::string to = index();
        const std::string from = index();
        draft.perhaps_guarded(array.write(to, draft.random.one_in(2) ? "#" : "1 + " + array.read(from)));
        if (draft.random.one_in(2)) draft.absorb(array.read(from));
    }
    if (loops) draft.close();
    draft.open(each);
    draft.absorb(array.read("i"));
    draft.close();
}

}  // namespace qpulab::testing
