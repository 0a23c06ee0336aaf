target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define float @square_plus(float %x, float %y) {
  %square = fmul float %x, %x
  %sum = fadd float %square, %y
  ret float %sum
}

!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0}
