target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

declare float @__nv_sqrtf(float)

define void @root(float* %value) {
  %square = load float, float* %value
  %result = call float @__nv_sqrtf(float %square)
  store float %result, float* %value
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (float*)* @root, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
