//! Builds predicates from parts, in their simplest form.

use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use crate::Predicate;

/// `valueType` for `getValueType`: TableGen names the getter of a parameter so.
pub(super) fn getter_subject(method: &str) -> Option<SmolStr> {
    let name = method.strip_prefix("get").filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
    let (first, rest) = name.split_at_checked(1)?;
    Some(format_smolstr!("{}{rest}", first.to_lowercase()))
}

/// `predicate`, said of a part of `$_self` such as `$_self.getType().getElementType()`.
pub(super) fn about(subject: &str, predicate: Predicate) -> Predicate {
    let Some(path) = subject.strip_prefix("$_self") else { return Predicate::Unknown };
    path.rsplit('.').filter(|step| !step.is_empty()).fold(predicate, |inner, step| match step {
        "getElementType()" | "getStorageType()" => wrapped(Predicate::Element, inner),
        "getType()" | "getValue()" => wrapped(Predicate::TypeOf, inner),
        _ => match step.strip_suffix("()").and_then(getter_subject) {
            Some(name) => wrapped(|inner| Predicate::Parameter(name, inner), inner),
            None => Predicate::Unknown,
        },
    })
}

pub(super) fn wrapped(wrap: impl FnOnce(Box<Predicate>) -> Predicate, inner: Predicate) -> Predicate {
    if matches!(inner, Predicate::True | Predicate::Unknown) { inner } else { wrap(inner.into()) }
}

pub(super) fn negated(inner: Predicate) -> Predicate {
    if inner == Predicate::Unknown { inner } else { Predicate::Not(inner.into()) }
}

fn distinct(parts: impl Iterator<Item = Predicate>) -> Vec<Predicate> {
    parts.fold(Vec::new(), |mut kept, part| {
        if !kept.contains(&part) {
            kept.push(part);
        }
        kept
    })
}

pub(super) fn all_of(parts: impl IntoIterator<Item = Predicate>) -> Predicate {
    let flat = parts.into_iter().flat_map(|part| if let Predicate::All(inner) = part { inner } else { vec![part] });
    match distinct(flat.filter(|part| *part != Predicate::True)).into_iter().at_most_one() {
        Ok(only) => only.unwrap_or(Predicate::True),
        Err(several) => Predicate::All(several.collect()),
    }
}

pub(super) fn any_of(parts: impl IntoIterator<Item = Predicate>) -> Predicate {
    let flat =
        distinct(parts.into_iter().flat_map(|part| if let Predicate::Any(inner) = part { inner } else { vec![part] }));
    if flat.contains(&Predicate::True) {
        return Predicate::True;
    }
    flat.into_iter().exactly_one().unwrap_or_else(|several| Predicate::Any(several.collect()))
}
