#include <cmath>
#include <map>

#include "isa/printf_buffer.h"
#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/device.h"

namespace qpulab::opencl {
namespace {

using DeviceFacts = std::map<cl_device_info, Info>;

constexpr cl_bool yes = CL_TRUE;
constexpr cl_bool no = CL_FALSE;

DeviceFacts identity_of(const Device& device) {
    constexpr cl_uint broadcom = 0x14e4;
    return {
        {CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU}},
        {CL_DEVICE_NAME, "VideoCore IV (qpulab, " + device.board().name + ")"},
        {CL_DEVICE_VENDOR, "Broadcom"},
        {CL_DEVICE_VENDOR_ID, broadcom},
        {CL_DEVICE_PLATFORM, the_platform()},
        {CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"},
        {CL_DEVICE_VERSION, "OpenCL 1.2 qpulab"},
        {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 qpulab"},
        {CL_DRIVER_VERSION, QPULAB_VERSION},
        {CL_DEVICE_EXTENSIONS,
         "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
         "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cles_khr_int64"},
        {CL_DEVICE_BUILT_IN_KERNELS, ""},
        {CL_DEVICE_AVAILABLE, yes},
        {CL_DEVICE_COMPILER_AVAILABLE, yes},
        {CL_DEVICE_LINKER_AVAILABLE, yes},
        {CL_DEVICE_REFERENCE_COUNT, cl_uint{1}},
        {CL_DEVICE_PARENT_DEVICE, cl_device_id{}},
        {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint{0}},
        {CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property{0}},
        {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain{0}},
        {CL_DEVICE_PARTITION_TYPE, cl_device_partition_property{0}},
    };
}

DeviceFacts execution_of(const Device& device) {
    const double instruction_seconds = device.board().seconds(emulator::slot_clocks);
    DeviceFacts facts{
        // A work-group runs on one compute unit, and the largest takes all the QPUs.
        {CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{1}},
        {CL_DEVICE_MAX_CLOCK_FREQUENCY, static_cast<cl_uint>(device.board().v3d_mhz)},
        {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint{3}},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t{isa::max_group_size}},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, std::vector<size_t>(3, isa::max_group_size)},
        {CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities{CL_EXEC_KERNEL}},
        {CL_DEVICE_QUEUE_PROPERTIES, Queue::supported_properties},
        {CL_DEVICE_PROFILING_TIMER_RESOLUTION,
         static_cast<size_t>(std::max(1L, std::lround(instruction_seconds * 1e9)))},
        {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, yes},
        {CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config{CL_FP_ROUND_TO_ZERO}},
        {CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config{0}},
        {CL_DEVICE_HALF_FP_CONFIG, cl_device_fp_config{0}},
    };
    // The lanes hold work-items, so a kernel gains nothing by using vectors.
    for (const cl_device_info name : {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
                                      CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
                                      CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
                                      CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
                                      CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT}) {
        facts.emplace(name, cl_uint{1});
    }
    for (const cl_device_info name : {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
                                      CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF}) {
        facts.emplace(name, cl_uint{0});
    }
    return facts;
}

DeviceFacts memory_of(const Device& device) {
    constexpr size_t parameter_bytes = 4096;
    return {
        {CL_DEVICE_ADDRESS_BITS, cl_uint{32}},
        {CL_DEVICE_ENDIAN_LITTLE, yes},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, yes},
        {CL_DEVICE_ERROR_CORRECTION_SUPPORT, no},
        {CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{device.settings.memory_bytes}},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{device.largest_buffer()}},
        {CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint{Heap::alignment * 8}},
        {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint{Heap::alignment}},
        {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type{CL_READ_ONLY_CACHE}},
        {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint{emulator::line_bytes}},
        {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, static_cast<cl_ulong>(device.board().timing.l2c_bytes)},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong{device.largest_buffer()}},
        {CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint{parameter_bytes / sizeof(emulator::Address)}},
        {CL_DEVICE_MAX_PARAMETER_SIZE, parameter_bytes},
        {CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type{CL_GLOBAL}},
        {CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{Device::local_memory_bytes}},
        {CL_DEVICE_PRINTF_BUFFER_SIZE, size_t{isa::printf_capacity_words * sizeof(std::uint32_t)}},
    };
}

DeviceFacts lack_of_images() {
    DeviceFacts facts{{CL_DEVICE_IMAGE_SUPPORT, no}};
    for (const cl_device_info name :
         {CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, CL_DEVICE_MAX_SAMPLERS}) {
        facts.emplace(name, cl_uint{0});
    }
    for (const cl_device_info name :
         {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH,
          CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
          CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}) {
        facts.emplace(name, size_t{0});
    }
    return facts;
}

Info device_info(cl_device_id device, cl_device_info name) {
    check_device(device);
    static const DeviceFacts* const facts = [] {
        auto* all = new DeviceFacts(identity_of(the_device()));
        all->merge(execution_of(the_device()));
        all->merge(memory_of(the_device()));
        all->merge(lack_of_images());
        return all;
    }();
    const auto found = facts->find(name);
    require(found != facts->end(), CL_INVALID_VALUE);
    return found->second;
}

void create_sub_devices(cl_device_id device, const cl_device_partition_property* /*properties*/, cl_uint /*capacity*/,
                        cl_device_id* /*devices*/, cl_uint* /*count*/) {
    check_device(device);
    throw Error{CL_INVALID_VALUE};
}

}  // namespace

void add_device_calls(cl_icd_dispatch& table) {
    table.clGetDeviceInfo = entry<device_info>;
    table.clCreateSubDevices = entry<create_sub_devices>;
    table.clRetainDevice = entry<check_device>;
    table.clReleaseDevice = entry<check_device>;
}

}  // namespace qpulab::opencl
