//! Shape rules as data: `[*b, m, k], [*b, k, n] -> [*b, m, n]`.

mod check;
mod evaluate;
mod functions;
mod names;
mod parse;
mod tokens;
mod tree;

pub use check::CONSTRAINTS;
pub use tree::{Fault, Signature};

impl Signature {
    pub fn parse(text: &str) -> Result<Signature, Fault> {
        let signature = parse::signature(text)?;
        signature.cases.iter().try_for_each(names::check)?;
        Ok(signature)
    }
}
