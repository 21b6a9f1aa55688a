//! Types, attributes, affine maps and sizes as plain values.
//!
//! Nothing here reads text or names a dialect. Arithmetic never wraps: an overflow gives an unknown size.

mod affine;
mod attribute;
mod bounds;
mod derivation;
mod dim;
mod polynomial;
mod print;
mod structure;
mod types;

pub use affine::{AffineExpr, AffineMap, AffineOperator};
pub use attribute::{Attr, DialectAttr, Elements, ElementsData, Scalar};
pub use derivation::{explaining, is_explaining};
pub use dim::{Dim, Shape};
pub use polynomial::{Symbol, SymbolKind};
pub use structure::{Quantized, Respell, Structure, View};
pub use types::{Container, FloatKind, Shaped, Signedness, Size, Sizes, Type, TypeKind};

/// The answer to a question that what is known may leave open.
pub type Maybe = Option<bool>;

/// False if any answer is, true if all are, else open.
pub fn all(answers: impl IntoIterator<Item = Maybe>) -> Maybe {
    let mut verdict = Some(true);
    for answer in answers {
        match answer {
            Some(false) => return answer,
            None => verdict = None,
            Some(true) => {}
        }
    }
    verdict
}

/// True if any answer is, false if all are, else open.
pub fn any(answers: impl IntoIterator<Item = Maybe>) -> Maybe {
    all(answers.into_iter().map(|answer| answer.map(|yes| !yes))).map(|none| !none)
}
