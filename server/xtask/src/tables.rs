use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ods::Dialect;

#[derive(clap::Args)]
pub struct Sources {
    #[arg(long, default_value = "llvm-tblgen-22")]
    tblgen: PathBuf,
    /// The include folder of LLVM 22.
    #[arg(long)]
    llvm22: PathBuf,
    /// The include folder of LLVM 19.
    #[arg(long)]
    llvm19: PathBuf,
    /// A checkout of openxla/stablehlo.
    #[arg(long)]
    stablehlo: PathBuf,
    /// A checkout of onnx/onnx-mlir.
    #[arg(long)]
    onnx_mlir: PathBuf,
    /// The dialects to write; all by default.
    dialects: Vec<String>,
}

/// Each dialect of LLVM with its files under `mlir/`, of which a release may lack some.
const LLVM_DIALECTS: &[(&str, &[&str])] = &[
    ("affine", &["Dialect/Affine/IR/AffineOps.td"]),
    ("arith", &["Dialect/Arith/IR/ArithOps.td"]),
    ("bufferization", &["Dialect/Bufferization/IR/BufferizationOps.td"]),
    ("builtin", &["IR/BuiltinOps.td"]),
    ("cf", &["Dialect/ControlFlow/IR/ControlFlowOps.td"]),
    ("complex", &["Dialect/Complex/IR/ComplexOps.td"]),
    ("func", &["Dialect/Func/IR/FuncOps.td"]),
    ("index", &["Dialect/Index/IR/IndexOps.td"]),
    (
        "linalg",
        &[
            "Dialect/Linalg/IR/LinalgOps.td",
            "Dialect/Linalg/IR/LinalgStructuredOps.td",
            "Dialect/Linalg/IR/LinalgRelayoutOps.td",
        ],
    ),
    ("math", &["Dialect/Math/IR/MathOps.td"]),
    ("memref", &["Dialect/MemRef/IR/MemRefOps.td"]),
    ("quant", &["Dialect/Quant/IR/QuantOps.td", "Dialect/Quant/QuantOps.td"]),
    ("scf", &["Dialect/SCF/IR/SCFOps.td"]),
    ("shape", &["Dialect/Shape/IR/ShapeOps.td"]),
    ("tensor", &["Dialect/Tensor/IR/TensorOps.td"]),
    ("tosa", &["Dialect/Tosa/IR/TosaOps.td"]),
    ("vector", &["Dialect/Vector/IR/VectorOps.td"]),
];

pub fn write(sources: &Sources) -> Result<()> {
    let is_wanted = |name: &str| sources.dialects.is_empty() || sources.dialects.iter().any(|wanted| wanted == name);
    for (name, files) in LLVM_DIALECTS.iter().filter(|(name, _)| is_wanted(name)) {
        let read = |release: u32, include: &Path| -> Result<Dialect> {
            let files = files.iter().map(|file| include.join("mlir").join(file)).filter(|file| file.exists());
            Ok(Dialect { release: Some(release), ..sources.read(name, files, &[include])? })
        };
        let (current, mut old) = (read(22, &sources.llvm22)?, read(19, &sources.llvm19)?);
        // The old table holds only what differs.
        old.ops.retain(|op| !current.ops.contains(op));
        save(name, "table.json", &current)?;
        save(name, "table.llvm19.json", &old)?;
    }
    let others = [
        ("stablehlo", &sources.stablehlo, "stablehlo/dialect/StablehloOps.td"),
        ("chlo", &sources.stablehlo, "stablehlo/dialect/ChloOps.td"),
        ("onnx", &sources.onnx_mlir, "src/Dialect/ONNX/ONNX.td"),
    ];
    for (name, root, file) in others.into_iter().filter(|(name, ..)| is_wanted(name)) {
        save(name, "table.json", &sources.read(name, [root.join(file)], &[&sources.llvm22, root])?)?;
    }
    Ok(())
}

impl Sources {
    fn read(&self, name: &str, files: impl IntoIterator<Item = PathBuf>, includes: &[&Path]) -> Result<Dialect> {
        let mut dumps = Vec::new();
        for file in files {
            let mut command = Command::new(&self.tblgen);
            command.arg("--dump-json").arg(&file).args(includes.iter().flat_map(|&folder| [Path::new("-I"), folder]));
            let output = command.output().with_context(|| format!("cannot run {}", self.tblgen.display()))?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            dumps.push(ods::Dump::parse(str::from_utf8(&output.stdout)?).with_context(|| file.display().to_string())?);
        }
        let mut dialects = ods::import(&dumps)?.dialects.into_iter();
        let mut merged =
            dialects.find(|dialect| dialect.name == name).with_context(|| format!("found no op of {name}"))?;
        // The bundled tables hold facts only.
        merged.ops.iter_mut().for_each(|op| op.docs = ods::Docs::default());
        Ok(merged)
    }
}

fn save(name: &str, file: &str, dialect: &Dialect) -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../dialects/src").join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(std::fs::write(folder.join(file), dialect.to_json())?)
}
