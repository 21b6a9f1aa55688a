//! Writes the ops that fixes insert, in the spelling of the file.

use ir::{Signedness, Size, Type};
use itertools::Itertools;
use rules::{Cx, Op, Value};

use super::releases::{NEWEST, OLD};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Old,
    Dictionary,
    Keywords,
    Generic,
}

pub(super) fn cast(value: &Value, ty: &Type) -> Option<String> {
    let is_number = |element: &Type| {
        element.complex_part().is_none() && !element.is_index() && element.signedness() != Some(Signedness::Signed)
    };
    let is_admitted = |ty: &Type| ty.is_tensor() && is_number(ty.element());
    (is_admitted(&value.ty) && is_admitted(ty)).then(|| format!("tosa.cast {value} : ({}) -> {ty}", value.ty))
}

impl Spelling {
    pub fn around(op: &Op<'_>, cx: &mut Cx<'_>) -> Spelling {
        match cx.section_release().map(|(release, _)| release) {
            Some(OLD) => Spelling::Old,
            _ if op.is_generic => Spelling::Generic,
            Some(NEWEST) => Spelling::Keywords,
            _ => Spelling::Dictionary,
        }
    }

    /// `attribute` has a name, a value, and the suffix that the value takes in a dictionary.
    fn op(self, name: &str, operands: &[(String, String)], attribute: Option<[&str; 3]>, result: &str) -> String {
        let names = operands.iter().map(|(name, _)| name).join(", ");
        let types = operands.iter().map(|(_, ty)| ty).join(", ");
        let attribute = attribute.map(|[key, value, suffix]| match self {
            Spelling::Keywords => format!("{key}({value})"),
            Spelling::Generic => format!("<{{{key} = {value}{suffix}}}>"),
            _ => format!("{{{key} = {value}{suffix}}}"),
        });
        let head = if self == Spelling::Generic {
            format!("\"tosa.{name}\"({names})")
        } else {
            format!("tosa.{name} {names}")
        };
        format!("{} : ({types}) -> {result}", [head.trim_end()].into_iter().chain(attribute.as_deref()).join(" "))
    }

    fn const_shape(self, sizes: &[Size]) -> String {
        let values = format!("dense<[{}]> : tensor<{}xindex>", with_open_size(sizes), sizes.len());
        self.op("const_shape", &[], Some(["values", &values, ""]), &shape_type(sizes.len()))
    }

    /// The lines that define `%{name}` as `value` with leading sizes of 1, which make it a `ty`.
    pub fn expand_rank(self, name: &str, value: &Value, ty: &Type) -> Option<String> {
        let (sizes, input) = (ty.sizes()?, (value.to_string(), value.ty.to_string()));
        let needs_dims = sizes.iter().filter(|size| size.is_none()).count() > 1;
        if self == Spelling::Old {
            let new_shape = format!("array<i64: {}>", with_open_size(sizes));
            let reshape = self.op("reshape", &[input], Some(["new_shape", &new_shape, ""]), &ty.to_string());
            return (!needs_dims).then(|| format!("%{{{name}}} = {reshape}"));
        }
        let mut lines = Vec::new();
        let shape = if needs_dims {
            // One -1 is all that a constant may have, so each dynamic size is read from the value.
            let (mut axis, leading) = (0, sizes.len() - value.ty.rank()?);
            let mut parts = Vec::new();
            for run in sizes.chunk_by(|a, b| a.is_some() && b.is_some()) {
                let part = format!("%{{{name}_size{axis}}}");
                let definition = match run {
                    [None] => {
                        let axis = (axis - leading).to_string();
                        self.op("dim", std::slice::from_ref(&input), Some(["axis", &axis, " : i32"]), &shape_type(1))
                    }
                    _ => self.const_shape(run),
                };
                lines.push(format!("{part} = {definition}"));
                parts.push((part, shape_type(run.len())));
                axis += run.len();
            }
            self.op("concat_shape", &parts, None, &shape_type(sizes.len()))
        } else {
            self.const_shape(sizes)
        };
        lines.push(format!("%{{{name}_shape}} = {shape}"));
        let operands = [input, (format!("%{{{name}_shape}}"), shape_type(sizes.len()))];
        lines.push(format!("%{{{name}}} = {}", self.op("reshape", &operands, None, &ty.to_string())));
        Some(lines.join("\n"))
    }
}

fn shape_type(rank: usize) -> String {
    format!("!tosa.shape<{rank}>")
}

fn with_open_size(sizes: &[Size]) -> String {
    sizes.iter().map(|size| size.unwrap_or(-1)).join(", ")
}
