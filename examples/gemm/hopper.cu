#include <cutlass/cutlass.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include "gemm/hopper.h"

namespace hopper {

using Half = cutlass::half_t;
using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;
using Tile = cute::Shape<cute::_64, cute::_64, cute::_64>;
using Cluster = cute::Shape<cute::_1, cute::_1, cute::_1>;

using Store = cutlass::epilogue::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Tile, Cluster, cutlass::epilogue::collective::EpilogueTileAuto,
    float, float, float, Rows, 4, float, Rows, 4, cutlass::epilogue::NoSmemWarpSpecialized>::CollectiveOp;
using Accumulate = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Half, Rows, 8, Half, Columns, 8, float, Tile, Cluster,
    cutlass::gemm::collective::StageCount<3>, cutlass::gemm::KernelTmaWarpSpecialized>::CollectiveOp;
using Gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Accumulate, Store>>;

}  // namespace hopper

bool MultiplyOnHopper(int n, const __half* a, const __half* b, float* c) {
  auto stride = cute::make_stride(int64_t{n}, cute::_1{}, int64_t{0});
  hopper::Gemm::Arguments arguments{
      cutlass::gemm::GemmUniversalMode::kGemm,
      {n, n, n},
      {reinterpret_cast<const hopper::Half*>(a), stride, reinterpret_cast<const hopper::Half*>(b), stride},
      {{1.0f, 0.0f}, c, stride, c, stride}};
  return hopper::Gemm{}.run(arguments) == cutlass::Status::kSuccess;
}
