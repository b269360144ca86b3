// Local memory. Between two barriers the work-items either only read, or write places that are each their own.

#include <algorithm>
#include <bit>

#include "tests/differential/motifs.h"

namespace qpulab::testing {
namespace {

using fmt::format;

class LocalArrayWriter {
public:
    explicit LocalArrayWriter(Draft& draft) : draft_(draft), random_(draft.random), members_(draft.group.size()) {}

    void write() {
        declare();
        const bool repeats = random_.one_in(4);
        if (repeats) draft_.open_loop(draft_.number(draft_.between(1, 3)));
        fill();
        for (int left = draft_.between(0, 3); left > 0; --left) phase();
        reads();
        if (!repeats) return;
        barrier();
        draft_.close();
    }

private:
    void barrier() { draft_.line("barrier(CLK_LOCAL_MEM_FENCE);"); }

    std::string members() {
        if (random_.one_in(2)) return std::to_string(members_);
        return draft_.group.height == 1 ? "(int)get_local_size(0)" : "(int)(get_local_size(0) * get_local_size(1))";
    }

    void declare() {
        const std::string type = random_.one_in(8) ? random_.pick({"uint4", "ulong"}) : draft_.scalar_type();
        if (random_.one_in(draft_.group.height > 1 ? 2 : 8)) {
            const int columns = draft_.group.width + random_.pick({0, 0, 1, 2});
            const int rows = draft_.group.height + random_.pick({0, 0, 2});
            size_ = rows * columns;
            array_ = {draft_.new_name('s'), type, columns};
            return draft_.line(format("local {} {}[{}][{}];", type, array_.name, rows, columns));
        }
        // The largest are about the 4 KiB of the VPM. They are filled for each group, so there must be few.
        const int large = draft_.range.size() / members_ > 40 ? 64 : random_.pick({256, 700, 1024, 1100});
        size_ = random_.pick({members_, members_, members_, members_ + 2, 2 * members_, 3 * members_,
                              draft_.between(1, 20), large, large});
        if (random_.one_in(3)) {
            array_ = draft_.local_argument(type, size_);
        } else {
            array_ = {draft_.new_name('s'), type};
            draft_.line(format("local {} {}[{}];", type, array_.name, size_));
        }
    }

    void fill() {
        if (size_ == members_) {
            const std::string place = array_.columns == 0 ? array_.at("member") : array_.name + "[ly][lx]";
            draft_.line(format("{} = {};", place, array_.from_uint("noise + #")));
        } else {
            const std::string i = draft_.new_name('i');
            draft_.open(format("for (int {0} = member; {0} < {1}; {0} += {2})", i, size_, members()));
            draft_.line(array_.write(i, random_.one_in(2) ? draft_.input("uint", size_).read(i) : "# + " + i));
            draft_.close();
        }
        barrier();
    }

    /// `index` is at most `most`.
    [[nodiscard]] std::string wrapped(const std::string& index, int most) const {
        return most < size_ ? index : format("({}) % {}", index, size_);
    }

    void read() {
        const int small = draft_.between(1, 17);
        switch (random_.below(array_.columns == 0 ? 6 : 9)) {
            case 0:
                return draft_.absorb(array_.read(draft_.uniform_index(size_)));
            case 1:
                return draft_.absorb(array_.read(wrapped(format("member + {}", small % 3), members_ - 1 + small % 3)));
            case 2:
                return draft_.absorb(array_.read(wrapped(format("member * {}", small), (members_ - 1) * small)));
            case 3:
                return draft_.absorb(array_.read(wrapped(format("{} - member", members_ - 1), members_ - 1)));
            case 4:
                return draft_.absorb(array_.read(draft_.any_index(size_)));
            case 5: {
                const int most = std::min(size_, small);
                const std::string i = draft_.open_loop(draft_.trips(most));
                draft_.absorb(array_.read(random_.one_in(2) ? i : wrapped("member + " + i, members_ + most - 2)));
                return draft_.close();
            }
            case 6:
                return draft_.absorb(array_.to_uint(
                    format("{}[lx % {}][ly % {}]", array_.name, size_ / array_.columns, array_.columns)));
            default: {
                const bool along_row = random_.one_in(2);
                const std::string i =
                    draft_.open_loop(std::to_string(along_row ? array_.columns : size_ / array_.columns));
                draft_.absorb(
                    array_.to_uint(array_.name + (along_row ? format("[ly][{}]", i) : format("[{}][lx]", i))));
                return draft_.close();
            }
        }
    }

    void reads() {
        for (int left = draft_.between(1, 3); left > 0; --left) {
            const bool is_guarded = random_.one_in(4);
            if (is_guarded) draft_.open("if (@)");
            read();
            if (is_guarded) draft_.close();
        }
    }

    /// Differs between any two of the first `writers` members.
    std::string own_index(int writers) {
        const int share = size_ / writers;
        switch (random_.below(5)) {
            case 0:
                return format("member * {} + {}", share, draft_.any_index(share));
            case 1:
                return format("member + {} * {}", writers, draft_.any_index(share));
            case 2:
                return format("(member + salt) % {}", size_);
            case 3:
                return format("{} - member", size_ - 1);
            default:
                return "member + " + draft_.uniform_index(size_ - writers + 1);
        }
    }

    void writes() {
        const bool is_single = random_.one_in(4);
        const int writers = std::min(size_, random_.one_in(4) ? draft_.between(1, members_) : members_);
        const bool is_guarded = is_single || writers < members_;
        if (is_guarded)
            draft_.open(is_single ? "if (member == " + draft_.uniform_index(members_) + ")"
                                  : format("if (member < {})", writers));
        const std::string index = draft_.let("int", is_single ? draft_.any_index(size_) : own_index(writers));
        draft_.perhaps_guarded(array_.write(index, random_.one_in(2) ? "#" : "# + " + array_.read(index)));
        if (random_.one_in(4)) draft_.absorb(array_.read(index));
        if (is_guarded) draft_.close();
    }

    void tree_reduction() {
        const int count = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(size_, members_))));
        const std::string step = draft_.new_name('i');
        if (random_.one_in(3)) {
            draft_.open(format("for (int {0} = 1; {0} < {1}; {0} *= 2)", step, draft_.number(count)));
            draft_.open(format("if (member % (2 * {}) == 0 && member < {})", step, count));
        } else {
            draft_.open(format("for (int {0} = {1} / 2; {0} > 0; {0} >>= 1)", step,
                               count == members_ ? members() : draft_.number(count)));
            draft_.open(format("if (member < {})", step));
        }
        draft_.line(array_.write("member", array_.read("member") + " + " + array_.read("member + " + step)));
        draft_.close();
        barrier();
        draft_.close();
        draft_.absorb(array_.read("0"));
    }

    void scan() {
        const std::string step = draft_.new_name('i');
        draft_.open(format("for (int {0} = 1; {0} < {1}; {0} *= 2)", step, members()));
        const std::string earlier =
            draft_.let("uint", format("member >= {} ? {} : 0", step, array_.read("member - " + step)));
        barrier();
        draft_.line(array_.write("member", array_.read("member") + " + " + earlier));
        barrier();
        draft_.close();
        draft_.absorb(array_.read("member"));
    }

    void phase() {
        const std::uint32_t roll = random_.below(8);
        if (roll < 2) {
            tree_reduction();
        } else if (roll == 2 && size_ >= members_) {
            scan();
        } else if (roll == 3) {
            reads();
        } else {
            writes();
        }
        barrier();
    }

    Draft& draft_;
    RandomChoice& random_;
    int members_;
    Array array_;
    int size_ = 0;
};

}  // namespace

void local_array(Draft& draft) { LocalArrayWriter(draft).write(); }

}  // namespace qpulab::testing
