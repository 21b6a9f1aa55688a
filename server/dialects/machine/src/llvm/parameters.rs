//! The attributes of a function's parameters and of its result.

use ir::{Attr, Maybe, Type};
use ods::{AttrClass, Predicate, Subject};
use rules::{Cx, Op, Value};

use super::types::{is_compatible, is_pointer};

rules::constraints! {
    /// An attribute of a parameter or a result has the right kind of value, and suits the type that it describes.
    PARAMETER = "llvm.func/parameter-attribute", Error;
}

#[derive(Clone, Copy)]
enum Subjects {
    Pointers,
    Integers,
    All,
}

/// The names without `llvm.`, the kind of their value, and what they describe.
const KNOWN: &[(&[&str], AttrClass, Subjects)] = &[
    (
        &["noalias", "readonly", "readnone", "writeonly", "nest", "nocapture", "nofree", "nonnull"],
        AttrClass::Unit,
        Subjects::Pointers,
    ),
    (&["sret", "byval", "byref", "elementtype", "inalloca", "preallocated"], AttrClass::Type, Subjects::Pointers),
    (&["align", "dereferenceable", "dereferenceable_or_null"], AttrClass::Integer, Subjects::Pointers),
    (&["signext", "zeroext"], AttrClass::Unit, Subjects::Integers),
    (&["noundef", "inreg", "returned"], AttrClass::Unit, Subjects::All),
    (&["alignstack"], AttrClass::Integer, Subjects::All),
];

#[rustfmt::skip]
const NOT_FOR_RESULTS: &[&str] = &[
    "allocalign", "allocptr", "byval", "byref", "inalloca", "nest", "nocapture", "nofree", "preallocated", "readnone",
    "readonly", "returned", "alignstack", "sret", "writeonly",
];

impl Subjects {
    /// On a type that is not yet lowered, any may stand.
    fn admit(self, ty: &Type) -> Maybe {
        is_compatible(ty).filter(|is_lowered| *is_lowered)?;
        match self {
            Subjects::Pointers => is_pointer(ty),
            Subjects::Integers => Some(ty.int_width().is_some()),
            Subjects::All => Some(true),
        }
    }
}

/// Each value with the names, without `llvm.`, and the values of its attributes.
fn described<'a>(op: &'a Op<'_>, list: &str, values: &'a [Value]) -> Vec<(&'a Value, &'a str, &'a Attr)> {
    let each = op.attr(list).and_then(Attr::as_array).unwrap_or_default().iter().zip(values);
    let entries = each.flat_map(|(dictionary, value)| {
        let entries = if let Attr::Dictionary(entries) = dictionary { &entries[..] } else { &[] };
        entries.iter().filter_map(move |(name, attr)| Some((value, name.strip_prefix("llvm.")?, attr)))
    });
    entries.collect()
}

pub fn check(op: &Op<'_>, cx: &mut Cx<'_>, inputs: &[Value], results: &[Value]) -> Option<()> {
    let of_results = described(op, "res_attrs", results);
    if let Some((result, name, _)) = of_results.iter().find(|(_, name, _)| NOT_FOR_RESULTS.contains(name)) {
        return cx.fail(PARAMETER, result.at(), format!("`llvm.{name}` describes a parameter, not a result"));
    }
    for (value, name, attr) in described(op, "arg_attrs", inputs).into_iter().chain(of_results) {
        let Some(&(_, class, subjects)) = KNOWN.iter().find(|(names, ..)| names.contains(&name)) else { continue };
        let kind = Predicate::Attr(class);
        let fits = kind.holds(Subject::Attr(attr)) != Some(false);
        require!(cx, PARAMETER, fits, value.at(), "`llvm.{name}` must be {}", kind.describe())?;
        require!(
            cx,
            PARAMETER,
            subjects.admit(&value.ty) != Some(false),
            value.at(),
            "`llvm.{name}` does not go with {}",
            value.ty
        )?;
    }
    Some(())
}
