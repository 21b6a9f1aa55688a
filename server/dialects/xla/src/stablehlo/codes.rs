//! Constraints that several ops share, each under its own number.

use rules::{Constraint, Op};

pub struct Family(pub &'static [Constraint]);

impl Family {
    /// The member for this op; the first, if the op has no number for it.
    pub fn of(&self, op: &Op<'_>) -> Constraint {
        let is_own = |member: &&Constraint| {
            member.code.as_bytes().get(op.name.len()) == Some(&b'/') && member.code.starts_with(op.name)
        };
        *self.0.iter().find(is_own).unwrap_or(&self.0[0])
    }
}

/// As [`rules::constraints`], but a list of codes declares a [`Family`], and `declare` registers them all.
macro_rules! numbered {
    ($($(#[doc = $doc:literal])+ $name:ident = $codes:tt, $severity:ident;)+) => {
        $(numbered!(@constant $name, $codes, $severity, concat!($($doc),+));)+

        fn declare(dialect: &mut reader::Behaviour) {
            $(dialect.constraints(numbered!(@members $name, $codes));)+
        }
    };
    (@constant $name:ident, [$($code:literal),+ $(,)?], $severity:ident, $summary:expr) => {
        const $name: super::codes::Family = super::codes::Family(&[$(numbered!(@one $code, $severity, $summary)),+]);
    };
    (@constant $name:ident, $code:literal, $severity:ident, $summary:expr) => {
        const $name: rules::Constraint = numbered!(@one $code, $severity, $summary);
    };
    (@one $code:literal, $severity:ident, $summary:expr) => {
        rules::Constraint { code: concat!("stablehlo.", $code), severity: rules::Severity::$severity, summary: $summary }
    };
    (@members $name:ident, [$($code:tt)+]) => { $name.0 };
    (@members $name:ident, $code:literal) => { &[$name] };
}
pub(super) use numbered;
