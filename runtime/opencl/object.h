#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "runtime/opencl/cl.h"

namespace qpulab::opencl {

/// Something that the host program holds by a counted handle. Our own references are shared pointers, and are not in
/// that count: an object lives, and its handle is valid, while there is a reference of either kind.
template <typename Self, typename Handle, cl_int invalid_handle>
class Object : public Handle {
public:
    /// Gives the host its first reference.
    [[nodiscard]] static Handle* publish(const std::shared_ptr<Self>& object) {
        const std::scoped_lock lock(registry().mutex);
        registry().objects[object.get()] = object;
        object->references_ = 1;
        object->held_for_host_ = object;
        return object.get();
    }

    /// Throws `error` for anything but the handle of a living object of this type.
    [[nodiscard]] static std::shared_ptr<Self> find(Handle* handle, cl_int error = invalid_handle) {
        const std::scoped_lock lock(registry().mutex);
        const auto found = registry().objects.find(handle);
        std::shared_ptr<Self> object = found == registry().objects.end() ? nullptr : found->second.lock();
        require(object != nullptr, error);
        return object;
    }

    static void retain(Handle* handle) {
        const std::shared_ptr<Self> object = find(handle);
        const std::scoped_lock lock(registry().mutex);
        if (object->references_++ == 0) object->held_for_host_ = object;
    }

    static void release(Handle* handle) {
        const std::shared_ptr<Self> object = find(handle);  // Outlasts the lock, which the destructor takes.
        const std::scoped_lock lock(registry().mutex);
        require(object->references_ != 0, invalid_handle);
        if (--object->references_ == 0) object->held_for_host_.reset();
    }

    [[nodiscard]] Handle* handle() { return this; }

    [[nodiscard]] cl_uint references() const {
        const std::scoped_lock lock(registry().mutex);
        return references_;
    }

private:
    friend Self;

    struct Registry {
        std::mutex mutex;
        std::unordered_map<Handle*, std::weak_ptr<Self>> objects;
    };

    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    ~Object() {
        const std::scoped_lock lock(registry().mutex);
        registry().objects.erase(this);
    }

    /// Never destroyed: host programs release objects from their own static destructors.
    static Registry& registry() {
        static auto* const all = new Registry;
        return *all;
    }

    cl_uint references_ = 0;
    std::shared_ptr<Self> held_for_host_;
};

}  // namespace qpulab::opencl
