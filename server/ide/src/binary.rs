//! Models that are not text, and the tools that make text of them.

use std::fmt;

const BYTECODE: &[u8] = b"ML\xefR";
/// As an editor decodes it.
const DECODED_BYTECODE: &[u8] = "ML\u{fffd}R".as_bytes();
/// The producer's name follows the magic number and the version.
const PRODUCER_REACH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryFormat {
    Bytecode,
    StableHloArtifact,
    Onnx,
    TfLite,
}

/// Tells by a file's first bytes. ONNX has no magic number, so there its name counts too.
pub fn binary_format(name: &str, bytes: &[u8]) -> Option<BinaryFormat> {
    if bytes.starts_with(BYTECODE) || bytes.starts_with(DECODED_BYTECODE) {
        let is_artifact = memchr::memmem::find(&bytes[..bytes.len().min(PRODUCER_REACH)], b"StableHLO").is_some();
        return Some(if is_artifact { BinaryFormat::StableHloArtifact } else { BinaryFormat::Bytecode });
    }
    // A model starts with the tag of its first field, the version, which is a small number.
    let starts_as_onnx = matches!(bytes, [0x08, 1..=0x1f, ..]);
    let is_text = |head: &[u8]| head.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    if bytes.get(4..8) == Some(b"TFL3") {
        Some(BinaryFormat::TfLite)
    } else {
        let is_named = name.ends_with(".onnx") && !is_text(&bytes[..bytes.len().min(PRODUCER_REACH)]);
        (starts_as_onnx || is_named).then_some(BinaryFormat::Onnx)
    }
}

impl BinaryFormat {
    /// Whether a compiler's `*-opt` reads it.
    pub fn is_bytecode(self) -> bool {
        matches!(self, BinaryFormat::Bytecode | BinaryFormat::StableHloArtifact)
    }
}

/// It completes "This file is ...".
impl fmt::Display for BinaryFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            BinaryFormat::Bytecode => {
                "MLIR bytecode, not text: convert it with mlir-opt"
            }
            BinaryFormat::StableHloArtifact => {
                "a StableHLO portable artifact, not text: convert it with `stablehlo-translate --deserialize`"
            }
            BinaryFormat::Onnx => {
                "an ONNX model, not MLIR: import it with `onnx-mlir --EmitONNXBasic`, `torch-mlir-import-onnx` or `iree-import-onnx`"
            }
            BinaryFormat::TfLite => {
                "a TFLite flatbuffer, not MLIR: import it with `flatbuffer_translate --tflite-flatbuffer-to-mlir` or `tosa-converter-for-tflite`"
            }
        })
    }
}
