//! Imports the parameters and the format of a type or an attribute.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Dump;
use super::classes::mnemonic;
use super::conditions::normalise;
use super::records::{Argument, Record};
use crate::{ParameterDef, ParameterKind, TypeDef};

/// How the values of the C++ classes that the dumps declare are written, by the last part of their names.
pub(super) struct Kinds(FxHashMap<String, ParameterKind>);

impl Kinds {
    pub fn new(dumps: &[Dump]) -> Kinds {
        let all = |class: &'static str| dumps.iter().flat_map(move |dump| dump.instances(class));
        let types = all("TypeDef").map(|def| (def.text("cppClassName"), ParameterKind::Type(mnemonic(def))));
        let attributes = all("AttrDef").map(|def| (def.text("cppClassName"), ParameterKind::Attribute(mnemonic(def))));
        let enums = all("EnumInfo").chain(all("EnumAttrInfo")).map(|info| {
            let separator = info.text("separator").trim();
            let kind = if separator.is_empty() { ParameterKind::Case } else { ParameterKind::Flags(separator.into()) };
            (info.text("className"), kind)
        });
        Kinds(types.chain(attributes).chain(enums).map(|(class, kind)| (class.to_owned(), kind)).collect())
    }

    fn of(&self, cpp_type: &str) -> ParameterKind {
        let cpp_type = cpp_type.trim();
        if let Some((outer, inner)) = cpp_type.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            return match (outer.rsplit("::").next(), self.of(inner)) {
                (Some("optional"), kind) => kind,
                (Some("ArrayRef" | "SmallVector"), kind) if kind != ParameterKind::Unknown => {
                    ParameterKind::List(kind.into())
                }
                _ => ParameterKind::Unknown,
            };
        }
        match cpp_type.rsplit("::").next().unwrap_or("") {
            "bool" | "int" | "unsigned" | "unsigned int" | "size_t" | "APInt" => ParameterKind::Integer,
            class if class.trim_start_matches('u').starts_with("int") && class.ends_with("_t") => {
                ParameterKind::Integer
            }
            "float" | "double" | "APFloat" => ParameterKind::Float,
            "StringRef" | "string" => ParameterKind::String,
            "AffineMap" => ParameterKind::Attribute(None),
            class => self.0.get(class).cloned().unwrap_or(match class {
                _ if class.ends_with("Type") => ParameterKind::Type(None),
                _ if class.ends_with("Attr") || class == "Attribute" => ParameterKind::Attribute(None),
                _ => ParameterKind::Unknown,
            }),
        }
    }

    pub fn definition(&self, record: Record<'_>) -> TypeDef {
        let parameter = |(argument, name): (Argument<'_>, &str)| match argument {
            Argument::Text(cpp_type) => ParameterDef { name: name.into(), kind: self.of(cpp_type), optional: false },
            Argument::Record(own) => {
                let kind = self.of(&normalise(own.text("cppType")));
                let has_own_parser = !own.text("parser").is_empty() && !own.is_a("EnumParameter");
                ParameterDef {
                    name: name.into(),
                    kind: if has_own_parser { ParameterKind::Unknown } else { kind },
                    optional: !own.text("defaultValue").is_empty(),
                }
            }
        };
        // The type of an attribute stands behind its body.
        let is_in_body = |(argument, _): &(Argument<'_>, &str)| !matches!(argument, Argument::Record(own) if own.is_a("AttributeSelfTypeParameter"));
        let parameters = record.mixed_arguments("parameters").filter(is_in_body).map(parameter).collect_vec();
        let format = record.text("assemblyFormat").split_whitespace().join(" ");
        TypeDef {
            has_parameters: !parameters.is_empty(),
            parameters,
            format: (!format.is_empty()).then_some(format),
            elements: None,
        }
    }
}
