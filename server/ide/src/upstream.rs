//! Where each dialect's makers document its ops.

/// The pages under <https://mlir.llvm.org/docs/Dialects/>.
const LLVM_PAGES: [(&str, &str); 17] = [
    ("affine", "Affine"),
    ("arith", "ArithOps"),
    ("bufferization", "BufferizationOps"),
    ("builtin", "Builtin"),
    ("cf", "ControlFlowDialect"),
    ("complex", "ComplexOps"),
    ("func", "Func"),
    ("index", "IndexOps"),
    ("linalg", "Linalg"),
    ("math", "MathOps"),
    ("memref", "MemRef"),
    ("quant", "QuantDialect"),
    ("scf", "SCFDialect"),
    ("shape", "ShapeDialect"),
    ("tensor", "TensorOps"),
    ("tosa", "TOSA"),
    ("vector", "Vector"),
];

/// Generated pages have a heading `dialect.op (namespace::Class)`. These classes are not named after their op.
const CLASSES: [(&str, &str); 17] = [
    ("cf.br", "Branch"),
    ("cf.cond_br", "CondBranch"),
    ("complex.eq", "Equal"),
    ("complex.neq", "NotEqual"),
    ("math.ctlz", "CountLeadingZeros"),
    ("math.cttz", "CountTrailingZeros"),
    ("onnx.NoValue", "None"),
    ("quant.dcast", "DequantizeCast"),
    ("quant.qcast", "QuantizeCast"),
    ("quant.scast", "StorageCast"),
    ("scf.forall.in_parallel", "InParallel"),
    ("shape.with_shape", "With"),
    ("tosa.cond_if", "If"),
    ("tosa.while_loop", "While"),
    ("vector.contract", "Contraction"),
    ("vector.multi_reduction", "MultiDimReduction"),
    ("vector.vscale", "VectorScale"),
];

/// For the full name of an op in the tables.
pub(crate) fn reference(name: &str) -> Option<String> {
    let (dialect, op) =
        name.split_once('.').filter(|_| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"._".contains(&b)))?;
    let heading = name.replace('.', "").to_lowercase();
    let class = CLASSES.iter().find(|(own, _)| *own == name).map_or(op, |(_, class)| class);
    let class = class.replace(['.', '_'], "").to_lowercase() + "op";
    Some(match dialect {
        "stablehlo" => format!("https://openxla.org/stablehlo/spec#{op}"),
        "chlo" => format!("https://openxla.org/stablehlo/generated/chlo#{heading}_chlo{class}"),
        "onnx" => format!("https://onnx.ai/onnx-mlir/Dialects/onnx.html#{heading}-onnx{class}"),
        _ => {
            let (_, page) = LLVM_PAGES.iter().find(|(own, _)| *own == dialect)?;
            let namespace = match dialect {
                "builtin" => String::new(),
                "tosa" => "mlirtosa".to_owned(),
                "affine" => "affineaffine".to_owned(),
                other => other.to_owned(),
            };
            format!("https://mlir.llvm.org/docs/Dialects/{page}/#{heading}-{namespace}{class}")
        }
    })
}
