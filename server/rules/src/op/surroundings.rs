//! What a rule can learn of the ops around its own, and of symbols.

use std::sync::Arc;

use ir::{Attr, Dim, Type};
use smol_str::SmolStr;
use syntax::{RegionId, Span};

use crate::{DialectEntry, Op, Value};

/// What lies outside an op. The checker notes each question, to ask the rule again when the answer changes.
pub trait Surroundings {
    fn parent(&self) -> &Parent;
    fn parent_at(&self, depth: u16) -> Option<&Parent>;
    /// The op so many regions further out than the parent, beyond the function too.
    fn ancestor(&self, steps: usize) -> Option<&Parent>;
    fn dialect(&self, name: &str) -> Option<&DialectEntry>;
    /// As [`Type::differs`], with what dialect files say of their types.
    fn tells_apart(&self, a: &Type, b: &Type) -> bool;
    fn symbol(&mut self, name: &str) -> SymbolLookup;
    fn symbol_within(&mut self, outer: &SymbolInfo, name: &str) -> SymbolLookup;
    /// The release that most ops of this dialect in the section are written for, and one of them.
    fn consensus(&mut self, dialect: &DialectEntry) -> Option<(u32, Option<SmolStr>)>;
}

/// The op around a region, as the ops in the region see it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parent {
    /// `builtin.module` at the top level.
    pub name: SmolStr,
    /// What its `on_region` hook left for this region.
    pub note: Option<Attr>,
    /// The integers that dialects have put on it, such as `ttg.num-warps`.
    pub attrs: Vec<(SmolStr, Attr)>,
    /// Nothing is known of its dialect or of its syntax.
    pub is_opaque: bool,
    /// Its syntax is known and was not followed, so the names that it defines are in doubt.
    pub is_broken: bool,
    /// It is a symbol table, or an unknown op that looks like one.
    pub holds_symbols: bool,
    /// A module around it has values, whose names stay taken in it.
    pub may_shadow: bool,
    /// Its dialect has a rule for the ops of others in it.
    pub is_host: bool,
    pub is_isolated: bool,
    pub is_symbol_table: bool,
    /// Uses may come before definitions.
    pub is_graph: bool,
    pub needs_terminator: bool,
    /// It never runs, or a region around it does not.
    pub is_dead: bool,
    /// The label of the current block, unless that is the entry block.
    pub block: Option<Arc<SmolStr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SymbolInfo {
    /// The op that defines it.
    pub op: SmolStr,
    /// Its name where it is defined.
    pub span: Span,
    /// Its attribute `type`, which globals and variables have.
    pub ty: Option<Type>,
    /// The other attributes that its definition declares, without elements.
    pub attributes: Vec<(SmolStr, Attr)>,
    /// The inputs and results of its `function_type`, with where they are written.
    pub signature: Option<(Vec<Value>, Vec<Value>)>,
    /// Where its results say more than their types: its arguments, and what it returns in terms of them.
    pub summary: Option<(Vec<Value>, Vec<Value>)>,
    /// The pairs of sizes, in terms of its arguments, that its body needs to be equal.
    pub demands: Vec<(Dim, Dim)>,
    /// It is more than a declaration.
    pub has_body: bool,
    /// An op of unknown syntax mentions it, and may define it.
    pub is_assumed: bool,
    pub call_depth: u8,
    pub likelihood: Likelihood,
    /// Its op is in the generic form, so it is a symbol whatever its definition says.
    pub is_generic: bool,
    /// Its region, if that holds symbols.
    pub table: Option<RegionId>,
}

/// In an unknown dialect, `acme.op @name` may define the name or use it. Of several such ops the likeliest defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    Unlikely,
    InTable,
    HasBody,
    Certain,
}

pub enum SymbolLookup {
    Found(Arc<SymbolInfo>),
    Missing,
    /// An op that we do not know may define it.
    Unknown,
}

impl Op<'_> {
    /// The inputs and results of the op's `function_type`, with where they are written. A dialect's own type of
    /// functions has them as its parameter `signature`.
    pub fn signature(&self) -> Option<(Vec<Value>, Vec<Value>)> {
        let ty = self.type_attr("function_type")?;
        let (inputs, results) = ty.parameter("signature").and_then(Attr::as_type).unwrap_or(ty).signature()?;
        let (input_spans, result_spans) = *self.signature_spans.clone().unwrap_or_default();
        let values = |types: &[Type], spans: Vec<Span>| {
            let value = |(at, ty): (usize, &Type)| Value {
                ty: ty.clone(),
                span: self.span,
                type_span: spans.get(at).copied(),
                ..Value::default()
            };
            types.iter().enumerate().map(value).collect()
        };
        Some((values(inputs, input_spans), values(results, result_spans)))
    }
}

/// Whether a value of this type can have facts that matter to a caller.
fn is_open(ty: &Type) -> bool {
    ty.is_index() || ty.shaped().is_some() && !ty.has_static_shape()
}

impl SymbolInfo {
    pub fn attr(&self, name: &str) -> Option<&Attr> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn may_have_summary(&self) -> bool {
        self.signature
            .as_ref()
            .is_some_and(|(inputs, results)| inputs.iter().chain(results).any(|value| is_open(&value.ty)))
    }
}
