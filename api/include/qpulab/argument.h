#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

namespace qpulab {
inline namespace v1 {

/// The size of a `__local` argument, in elements.
struct Local {
    explicit Local(std::integral auto elements) : count(static_cast<std::size_t>(elements)) {}

    std::size_t count;
};

/// A kernel's argument, or a uniform. Its constructors are implicit, so that a list of them reads as a call does.
class Argument {
    template <typename T>
    static constexpr bool is_plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

    template <typename T>
    static constexpr bool is_struct = std::is_class_v<T> && is_plain<T> && !std::ranges::range<T>;

public:
    /// Is converted to the parameter's type, if that can hold it.
    template <typename T>
        requires std::is_arithmetic_v<T>
    Argument(T number) : held_(Number{static_cast<long double>(number), std::is_floating_point_v<T>}) {}

    template <typename T>
        requires std::is_enum_v<T>
    Argument(T name) : Argument(static_cast<std::underlying_type_t<T>>(name)) {}

    Argument(Local local) : held_(local) {}

    /// A buffer, or the components of a vector. The run writes the results back, so the items must last until then. A
    /// temporary container is kept, and its results are dropped.
    template <std::ranges::contiguous_range Items>
        requires is_plain<std::ranges::range_value_t<Items>>
    Argument(Items&& items) : held_(data_of(std::forward<Items>(items))) {}

    /// A struct that is passed by value. It is copied.
    template <typename T>
        requires is_struct<T>
    Argument(const T& value) : held_(data_of(std::array<T, 1>{value})) {
        std::get<Data>(held_).is_value = true;
    }

    template <typename T>
        requires std::is_pointer_v<T>
    Argument(const T& /*pointer*/) {
        static_assert(!std::is_pointer_v<T>, "a pointer has no size: give std::span(pointer, count)");
    }

    // The rest is internal.

    struct Number {
        long double value;
        bool is_float;
    };

    struct Data {
        std::span<const std::byte> bytes;
        std::byte* results = nullptr;  ///< The same bytes, if they may be written.
        std::size_t item_size = 0;
        std::size_t leaf_size = 0;  ///< Of what is left when an item's arrays are taken apart.
        bool has_numbers = false;   ///< As its leaves.
        bool has_floats = false;
        bool is_value = false;
        std::shared_ptr<const void> owner{};  ///< Of a temporary.
    };

    [[nodiscard]] const std::variant<Number, Data, Local>& held() const { return held_; }

private:
    template <typename Item>
    static void describe_leaf(Data& data) {
        if constexpr (std::ranges::range<Item>) {
            describe_leaf<std::ranges::range_value_t<Item>>(data);
        } else {
            data.leaf_size = sizeof(Item);
            data.has_numbers = std::is_arithmetic_v<Item> || std::is_enum_v<Item>;
            data.has_floats = std::is_floating_point_v<Item>;
        }
    }

    template <typename Item, std::size_t Extent>
    static Data data_in(std::span<Item, Extent> items, const std::shared_ptr<const void>& owner = nullptr) {
        Data data{.bytes = std::as_bytes(items), .item_size = sizeof(Item), .owner = owner};
        describe_leaf<Item>(data);
        if constexpr (!std::is_const_v<Item>) data.results = std::as_writable_bytes(items).data();
        return data;
    }

    template <typename Items>
    static Data data_of(Items&& items) {
        if constexpr (std::ranges::borrowed_range<Items>) {
            return data_in(std::span(items));
        } else {
            const auto kept = std::make_shared<const std::remove_cvref_t<Items>>(std::forward<Items>(items));
            return data_in(std::span(*kept), kept);
        }
    }

    std::variant<Number, Data, Local> held_;
};

}  // namespace v1
}  // namespace qpulab
