#pragma once

#include "system/SharedLibrary.h"

#include <cuda.h>

/// The library that NVIDIA's driver loads into a program that is being recorded. docs/recording.md says how it works.
namespace fuelscope::recorder {

/// What the recorder itself asks of the program's driver.
struct Cuda {
    /// Turns a status into an error that says what was being done.
    Result<void> check(CUresult status, std::string_view doing) const {
        if (status == CUDA_SUCCESS)
            return {};
        const char* name = nullptr;
        cuGetErrorName(status, &name);
        return missing("cannot " + std::string(doing) + ": " + (name != nullptr ? name : "an unknown error"));
    }

    SharedLibrary library;
    FS_IMPORT(cuGetErrorName);
    FS_IMPORT(cuDriverGetVersion);
    FS_IMPORT(cuDeviceGetCount);
    FS_IMPORT(cuDeviceGetName);
    FS_IMPORT(cuDeviceGetAttribute);
    FS_IMPORT(cuCtxGetId);
    FS_IMPORT(cuCtxGetDevice);
    FS_IMPORT(cuThreadExchangeStreamCaptureMode);
    FS_IMPORT(cuModuleLoadData);
    FS_IMPORT(cuModuleGetFunction);
    FS_IMPORT(cuModuleGetGlobal);
    FS_IMPORT(cuLibraryLoadData);
    FS_IMPORT(cuLibraryUnload);
    FS_IMPORT(cuLibraryGetModule);
    FS_IMPORT(cuLibraryGetKernel);
    FS_IMPORT(cuKernelGetAttribute);
    FS_IMPORT(cuKernelGetFunction);
    FS_IMPORT(cuFuncGetModule);
    FS_IMPORT(cuFuncGetName);
    FS_IMPORT(cuMemHostRegister);
    FS_IMPORT(cuMemHostGetDevicePointer);
    FS_IMPORT(cuMemcpyAsync);
    FS_IMPORT(cuStreamCreate);
    FS_IMPORT(cuStreamSynchronize);
    FS_IMPORT(cuStreamIsCapturing);
    FS_IMPORT(cuStreamWaitEvent);
    FS_IMPORT(cuEventCreate);
    FS_IMPORT(cuEventRecord);
    FS_IMPORT(cuEventQuery);
    FS_IMPORT(cuEventSynchronize);
    FS_IMPORT(cuLaunchKernelEx);
    FS_IMPORT(cuGraphGetNodes);
    FS_IMPORT(cuGraphGetEdges);
    FS_IMPORT(cuGraphNodeGetType);
    FS_IMPORT(cuGraphKernelNodeGetParams);
    FS_IMPORT(cuGraphChildGraphNodeGetGraph);
    FS_IMPORT(cuGraphAddKernelNode);
    FS_IMPORT(cuGraphAddEmptyNode);
    FS_IMPORT(cuGraphAddDependencies);
    FS_IMPORT(cuGraphDestroyNode);
};

/// While it lives, this thread may make calls that another thread's stream capture would forbid.
class DespiteCapture {
public:
    explicit DespiteCapture(const Cuda& cuda) : m_cuda(cuda) { m_cuda.cuThreadExchangeStreamCaptureMode(&m_mode); }
    ~DespiteCapture() { m_cuda.cuThreadExchangeStreamCaptureMode(&m_mode); }
    DespiteCapture(const DespiteCapture&) = delete;
    DespiteCapture& operator=(const DespiteCapture&) = delete;

private:
    const Cuda& m_cuda;
    CUstreamCaptureMode m_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
};

} // namespace fuelscope::recorder
