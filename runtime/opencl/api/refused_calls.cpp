// The calls for what the device lacks. The loader jumps through the table unchecked, so each needs an entry.

#include <tuple>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/context.h"

namespace qpulab::opencl {
namespace {

template <cl_int code, typename Result, typename... Parameters>
Result CL_API_CALL refusal([[maybe_unused]] Parameters... arguments) {
    if constexpr (std::is_same_v<Result, cl_int>) {
        return code;
    } else if constexpr (std::is_pointer_v<Result>) {
        auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
        if constexpr (std::is_same_v<decltype(last), cl_int*>) give(last, code);
        return nullptr;
    }
}

template <cl_int code, typename Result, typename... Parameters>
void enter_refusal(Result(CL_API_CALL*& call)(Parameters...)) {
    call = refusal<code, Result, Parameters...>;
}

template <cl_int code>
void refuse(auto&... calls) {
    (enter_refusal<code>(calls), ...);
}

void list_image_formats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type /*type*/, cl_uint capacity,
                        cl_image_format* formats, cl_uint* count) {
    (void)Context::find(context);
    require(capacity != 0 || formats == nullptr, CL_INVALID_VALUE);
    give(count, 0);
}

}  // namespace

void add_refused_calls(cl_icd_dispatch& table) {
    // Images and samplers: none can be made, so no handle is one.
    table.clGetSupportedImageFormats = entry<list_image_formats>;
    refuse<CL_INVALID_OPERATION>(table.clCreateImage, table.clCreateImage2D, table.clCreateImage3D,
                                 table.clCreateSampler, table.clEnqueueReadImage, table.clEnqueueWriteImage,
                                 table.clEnqueueCopyImage, table.clEnqueueFillImage, table.clEnqueueMapImage,
                                 table.clEnqueueCopyImageToBuffer, table.clEnqueueCopyBufferToImage);
    refuse<CL_INVALID_MEM_OBJECT>(table.clGetImageInfo);
    refuse<CL_INVALID_SAMPLER>(table.clRetainSampler, table.clReleaseSampler, table.clGetSamplerInfo);
    // Optional parts of OpenCL 1.2, and extensions.
    refuse<CL_INVALID_OPERATION>(
        table.clEnqueueNativeKernel, table.clSetCommandQueueProperty, table.clCreateSubDevicesEXT,
        table.clRetainDeviceEXT, table.clReleaseDeviceEXT, table.clCreateFromGLBuffer, table.clCreateFromGLTexture,
        table.clCreateFromGLTexture2D, table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
        table.clGetGLObjectInfo, table.clGetGLTextureInfo, table.clEnqueueAcquireGLObjects,
        table.clEnqueueReleaseGLObjects, table.clGetGLContextInfoKHR, table.clCreateEventFromGLsyncKHR,
        table.clCreateFromEGLImageKHR, table.clEnqueueAcquireEGLObjectsKHR, table.clEnqueueReleaseEGLObjectsKHR,
        table.clCreateEventFromEGLSyncKHR, table.clGetKernelSubGroupInfoKHR);
    // OpenCL 2.0 and later.
    refuse<CL_INVALID_OPERATION>(
        table.clCreatePipe, table.clGetPipeInfo, table.clSVMAlloc, table.clSVMFree, table.clEnqueueSVMFree,
        table.clEnqueueSVMMemcpy, table.clEnqueueSVMMemFill, table.clEnqueueSVMMap, table.clEnqueueSVMUnmap,
        table.clCreateSamplerWithProperties, table.clSetKernelArgSVMPointer, table.clSetKernelExecInfo,
        table.clCloneKernel, table.clCreateProgramWithIL, table.clEnqueueSVMMigrateMem, table.clGetDeviceAndHostTimer,
        table.clGetHostTimer, table.clGetKernelSubGroupInfo, table.clSetDefaultDeviceCommandQueue,
        table.clSetProgramReleaseCallback, table.clSetProgramSpecializationConstant, table.clCreateBufferWithProperties,
        table.clCreateImageWithProperties, table.clSetContextDestructorCallback);
}

}  // namespace qpulab::opencl
