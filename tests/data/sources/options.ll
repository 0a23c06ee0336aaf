; Each of libNVVM's options changes something here. It needs helper.ll.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

declare float @__nv_sqrtf(float)
declare float @square_plus(float, float)

define void @length(float* %value, float %y) !dbg !5 {
  %x = load float, float* %value, !dbg !7
  %sum = call float @square_plus(float %x, float %y), !dbg !7
  %root = call float @__nv_sqrtf(float %sum), !dbg !7
  %result = fdiv float %root, %y, !dbg !7
  store float %result, float* %value, !dbg !7
  ret void, !dbg !7
}

!nvvm.annotations = !{!0}
!0 = !{void (float*, float)* @length, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0, i32 3, i32 1}
!llvm.module.flags = !{!2}
!2 = !{i32 1, !"Debug Info Version", i32 3}
!llvm.dbg.cu = !{!3}
!3 = distinct !DICompileUnit(language: DW_LANG_C, file: !4, emissionKind: FullDebug)
!4 = !DIFile(filename: "length.c", directory: ".")
!5 = distinct !DISubprogram(name: "length", scope: !4, file: !4, line: 1, type: !6, isDefinition: true, unit: !3)
!6 = !DISubroutineType(types: !{})
!7 = !DILocation(line: 2, column: 1, scope: !5)
