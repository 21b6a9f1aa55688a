include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Acme_Dialect : Dialect {
  let name = "acme";
  let cppNamespace = "::acme";
}

class Acme_Op<string mnemonic, list<Trait> traits = []> : Op<Acme_Dialect, mnemonic, traits>;

def Acme_Rounding : I32EnumAttr<"Rounding", "how to round", [
  I32EnumAttrCase<"Nearest", 0, "nearest">,
  I32EnumAttrCase<"Down", 1, "down">
]>;

def Acme_PlusOp : Acme_Op<"plus"> {
  let summary = "Adds two tensors";
  let description = [{
    Axes of size 1 are stretched to fit.
  }];
  let arguments = (ins AnyTensor:$lhs, AnyTensor:$rhs);
  let results = (outs AnyTensor:$sum);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
}

def Acme_RoundOp : Acme_Op<"round", [SameOperandsAndResultType]> {
  let summary = "Rounds each element";
  let arguments = (ins TensorOf<[F16, F32]>:$input, Acme_Rounding:$mode, OptionalAttr<I32Attr>:$digits, UnitAttr:$exact);
  let results = (outs TensorOf<[F16, F32]>:$output);
  let assemblyFormat = [{
    $mode $input oilist(`digits` $digits | `exact` $exact) attr-dict `:` type($input) `->` type($output)
  }];
}

def Acme_TraceOp : Acme_Op<"trace"> {
  let summary = "Logs values";
  let arguments = (ins Variadic<AnyType>:$values, StrAttr:$label);
  let assemblyFormat = "custom<Label>($label) ($values^ `:` type($values))? attr-dict";
}

def Acme_KernelOp : Acme_Op<"kernel", [IsolatedFromAbove]> {
  let summary = "Runs its body on the device";
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "attr-dict-with-keyword $body";
}

def Acme_DoneOp : Acme_Op<"done", [Terminator, HasParent<"KernelOp">]> {
  let summary = "Ends a kernel";
  let assemblyFormat = "attr-dict";
}
