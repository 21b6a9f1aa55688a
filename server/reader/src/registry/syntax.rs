//! How a dialect spells its ops, types and attributes, beyond the formats of its ops.

use std::collections::BTreeMap;

use ir::{Attr, Structure, Type};
use ods::{Element, TypeDef};
use rules::Constraint;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::{Read, Reader};

pub type Syntax = fn(&mut Reader<'_>) -> Read<()>;
pub type Directive = fn(&mut Reader<'_>, &[Element]) -> Read<()>;
pub type TypeSyntax = fn(&mut Reader<'_>) -> Read<Structure>;
pub type AttributeSyntax = fn(&mut Reader<'_>) -> Read<Fields>;
pub type Fault<T> = fn(&T) -> Option<(Constraint, String)>;

pub type Members = fn(&[&str]) -> Vec<Member>;

/// A quoted name that a symbol defines, as a mesh does its axes. Numbers index the tokens of a statement.
pub struct Member {
    pub token: usize,
    /// The name of the symbol.
    pub owner: usize,
    pub is_definition: bool,
}

/// The parameters of a dialect's attribute.
#[derive(Default)]
pub struct Fields {
    pub values: Vec<(SmolStr, Attr)>,
    /// It has an entry for each axis, so a tensor that gets another rank loses it.
    pub is_per_axis: bool,
}

impl<const N: usize> From<[(&str, Attr); N]> for Fields {
    fn from(values: [(&str, Attr); N]) -> Self {
        Fields { values: values.into_iter().map(|(name, value)| (name.into(), value)).collect(), is_per_axis: false }
    }
}

/// All keys are full names, but those of directives.
#[derive(Default)]
pub struct DialectSyntax {
    pub types: BTreeMap<SmolStr, TypeDef>,
    pub attributes: BTreeMap<SmolStr, TypeDef>,
    /// Hand-written spellings, tried after the formats.
    pub(crate) op_syntaxes: FxHashMap<SmolStr, Vec<Syntax>>,
    pub(crate) directives: FxHashMap<&'static str, Directive>,
    pub(crate) type_syntaxes: FxHashMap<SmolStr, TypeSyntax>,
    pub(crate) attribute_syntaxes: FxHashMap<SmolStr, AttributeSyntax>,
    pub(crate) attribute_fault: Option<Fault<Attr>>,
    pub(crate) type_fault: Option<Fault<Type>>,
    pub(crate) refits: FxHashMap<SmolStr, rules::RefitHook>,
    pub(crate) keeps_aliases: bool,
    pub members: Option<Members>,
}

impl DialectSyntax {
    pub(super) fn new(types: BTreeMap<SmolStr, TypeDef>, attributes: BTreeMap<SmolStr, TypeDef>) -> Self {
        DialectSyntax { types, attributes, ..DialectSyntax::default() }
    }

    pub fn spellings_of(&self, op_name: &str) -> &[Syntax] {
        self.op_syntaxes.get(op_name).map_or(&[], Vec::as_slice)
    }

    pub fn reads_directive(&self, name: &str) -> bool {
        self.directives.contains_key(name)
    }
}
