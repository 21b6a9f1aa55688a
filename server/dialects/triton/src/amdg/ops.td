// The ops of Triton's dialect for AMD that compiled kernels use, as Triton 3.9 reads them.

include "mlir/IR/OpBase.td"
include "triton/Dialect/Triton/IR/TritonAttrDefs.td"
include "triton/Dialect/Triton/IR/TritonTypes.td"
include "triton/Dialect/TritonGPU/IR/TritonGPUTypes.td"

def Amd : Dialect {
  let name = "amdg";
  let cppNamespace = "::amdg";
}

class AmdOp<string mnemonic, dag taken, dag given, string format, list<Trait> traits = []> : Op<Amd, mnemonic, traits> {
  let arguments = taken;
  let results = given;
  let assemblyFormat = format;
}

defvar Address = (ins TT_Ptr:$ptr, I32Tensor:$offsets, Optional<I32>:$stride);
defvar Mask = (ins Optional<TT_BoolTensor>:$mask);
defvar Ordering = (ins TT_MemSemanticAttr:$sem, TT_MemSyncScopeAttr:$scope);
// Older releases write this clause.
defvar Cache = (ins OptionalAttr<TT_CacheModifierAttr>:$cache);
defvar CacheClause = " (`cacheModifier` `=` $cache^)? ";
defvar Ending = " (`stride` `=` $stride^)? attr-dict `:` custom<Base>(type($ptr)) ";

def Load : AmdOp<"buffer_load", !con(Address, Mask, (ins Optional<TT_Tensor>:$other), Cache), (outs TT_Tensor:$result),
  !strconcat("$ptr `[` $offsets `]` (`,` $mask^)? (`,` $other^)?", CacheClause, Ending, "type($result)"),
  [AttrSizedOperandSegments]>;

def Store : AmdOp<"buffer_store", !con((ins TT_Tensor:$value), Address, Mask, Cache), (outs),
  !strconcat("$value `,` $ptr `[` $offsets `]` (`,` $mask^)?", CacheClause, Ending, "type($value)"),
  [AttrSizedOperandSegments]>;

def Update : AmdOp<"buffer_atomic_rmw",
  !con((ins TT_AtomicRMWAttr:$atomic_rmw_op, TT_Ptr:$ptr, I32Tensor:$offsets, TT_Tensor:$value, Optional<I32>:$stride),
       Ordering, Mask),
  (outs TT_Tensor:$result),
  !strconcat("$atomic_rmw_op `,` $sem `,` $scope `,` $value `,` $ptr `[` $offsets `]` (`,` $mask^)?",
             Ending, "type($result)"),
  [AttrSizedOperandSegments, AllTypesMatch<["result", "value"]>]>;

def Exchange : AmdOp<"buffer_atomic_cas",
  !con((ins TT_Ptr:$ptr, I32Tensor:$offsets, TT_Tensor:$cmp, TT_Tensor:$val, Optional<I32>:$stride), Ordering),
  (outs TT_Tensor:$result), !strconcat("$sem `,` $scope `,` $cmp `,` $val `,` $ptr `[` $offsets `]`",
             Ending, "type($result)"),
  [AllTypesMatch<["result", "cmp", "val"]>]>;

def LoadToLocal : AmdOp<"buffer_load_to_local",
  !con((ins TTG_MemDescType:$dest, TT_Ptr:$ptr, I32Tensor:$offsets), Mask,
       (ins Optional<TT_Tensor>:$other, Optional<I32>:$stride), Cache),
  (outs TTG_AsyncToken:$token),
  !strconcat("$ptr `[` $offsets `]` (`mask` `=` $mask^)? (`other` `=` $other^)? (`stride` `=` $stride^)?",
             CacheClause,
             "`into` $dest attr-dict `:` type($ptr) `[` type($offsets) `]` type($other) `->` type($dest)"),
  [AttrSizedOperandSegments]>;

def Slice : AmdOp<"extract_slice", (ins AnyRankedTensor:$source, DenseI64ArrayAttr:$static_offsets),
  (outs AnyRankedTensor:$result), "$source $static_offsets attr-dict `:` type($source) `to` type($result)",
  [SameOperandsAndResultElementType]>;

def Transpose : AmdOp<"in_thread_transpose", (ins TT_Tensor:$src), (outs TT_Tensor:$result),
  "$src attr-dict `:` type($src) `->` type($result)", [SameOperandsAndResultShape, SameOperandsAndResultElementType]>;

def ConditionalBarrier : AmdOp<"cond_barrier", (ins I1:$pred), (outs), "$pred attr-dict">;

def InitBarrier : AmdOp<"init_barrier", (ins TTG_MemDescType:$alloc, I32Attr:$count), (outs),
  "$alloc `,` $count attr-dict `:` type($alloc)">;

def WaitBarrier : AmdOp<"wait_barrier", (ins TTG_MemDescType:$alloc, I32:$phase), (outs),
  "$alloc `,` $phase attr-dict `:` type($alloc)">;

def ArriveBarrier : AmdOp<"arrive_barrier", (ins TTG_MemDescType:$alloc, I32Attr:$count), (outs I32:$result),
  "$alloc `,` $count attr-dict `:` type($alloc) `->` type($result)">;

class Wait<string mnemonic, dag count> : AmdOp<mnemonic, !con((ins Variadic<TTG_AsyncToken>:$tokens), count),
  (outs TTG_AsyncToken:$token), "($tokens^)? attr-dict">;
def AsyncWait : Wait<"async_wait", (ins I32Attr:$num_inst)>;
def MoverWait : Wait<"async_tdm_wait", (ins I32Attr:$num)>;
