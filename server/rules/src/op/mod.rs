pub mod condition;
pub mod equality;
pub mod surroundings;
pub mod value;

use ir::{Attr, Dim, Maybe, Type};
use ods::{OpDef, Trait};
use smol_str::SmolStr;
use syntax::{RegionId, Span};

use crate::{DialectEntry, Finding, Form, Inferred, OpEntry, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OpState {
    /// All of it was read.
    #[default]
    Read,
    /// Its syntax is not known. Its operands are the values that it mentions, and its result types are guesses.
    Opaque,
    /// Its syntax is known and was not followed. Otherwise as `Opaque`.
    Broken,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedAttr {
    pub name: SmolStr,
    pub value: Attr,
    /// Empty where the syntax does not write the name.
    pub name_span: Span,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Successor {
    /// With its `^`.
    pub label: SmolStr,
    pub span: Span,
}

/// A value that an op of unknown syntax mentions, and so may define.
#[derive(Clone, Debug)]
pub struct Binder {
    pub value: Value,
    pub form: BinderForm,
    /// Which of the op's statements has it.
    pub piece: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinderForm {
    /// `(%a: type, ...)`, as the last list before a region.
    Typed,
    /// The same, behind a keyword or before another list, where it may list operands.
    TypedInClause,
    /// `%a = ...`
    Assigned,
    /// `%a = word`, outside brackets and with no region behind it, where it may start another op.
    Leading,
    /// `%a: ...` elsewhere.
    Annotated,
    Mentioned,
}

impl Binder {
    pub fn is_typed(&self) -> bool {
        matches!(self.form, BinderForm::Typed | BinderForm::TypedInClause)
    }
}

/// The last op of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Exit {
    /// With its dialect.
    pub name: SmolStr,
    /// Its name.
    pub span: Span,
    /// Its first statement.
    pub head: Span,
    pub is_terminator: Maybe,
    /// `None` where they could not be read, or one of them already has a fault.
    pub operands: Option<Vec<Value>>,
    pub successors: Vec<Successor>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// Its `{`.
    pub span: Span,
    pub slot: u16,
    /// The arguments of the entry block.
    pub args: Vec<Value>,
    /// The last op of each block that has ops.
    pub exits: Vec<Exit>,
    /// `None` where what it holds is not known, or already has a fault: say nothing of its arguments or exits then.
    pub block_count: Option<usize>,
    /// For an isolated region of one block: sizes of its arguments, each with what its ops need that to equal.
    pub demands: Vec<(Dim, Dim)>,
    /// Unless it is not written, or has no statement of its own.
    pub id: Option<RegionId>,
    /// Which of the op's statements opens it.
    pub piece: Option<u32>,
    /// How many calls deep its facts were gathered.
    pub call_depth: u8,
    /// It sees no values from outside, whatever the op's traits say.
    pub is_isolated: bool,
}

impl Region {
    /// The last op of a region with one block.
    pub fn exit(&self) -> Option<&Exit> {
        self.exits.first().filter(|_| self.block_count == Some(1))
    }

    /// What the terminator of a region with one block passes on.
    pub fn yielded(&self) -> Option<&[Value]> {
        self.exit().filter(|exit| exit.is_terminator == Some(true))?.operands.as_deref()
    }
}

/// An op as read, with its operands resolved by the time that a rule sees it.
#[derive(Clone, Debug, Default)]
pub struct Op<'a> {
    /// With its dialect, even where the text leaves that out.
    pub name: &'a str,
    /// Its name, without quotes.
    pub span: Span,
    /// Its first statement: all of it, unless it has regions.
    pub head: Span,
    pub state: OpState,
    pub is_generic: bool,
    /// It writes attributes as `name(value)`, as LLVM 24 does.
    pub has_keyword_attrs: bool,
    /// The release that its spelling points to, if its dialect tells them apart.
    pub release: Option<u32>,
    pub dialect: Option<&'a DialectEntry>,
    pub entry: Option<&'a OpEntry>,
    pub form: Option<&'a Form>,
    pub described: Option<&'a crate::DescribedRule>,
    pub operands: Vec<Value>,
    pub results: Vec<Value>,
    pub attrs: Vec<NamedAttr>,
    pub regions: Vec<Region>,
    pub successors: Vec<Successor>,
    /// Where each input and each result of a function type in `attrs` is written.
    pub signature_spans: Option<Box<(Vec<Span>, Vec<Span>)>>,
    /// For each result, what the rules infer. Only an inspection keeps this.
    pub inferred: Vec<Inferred>,
    /// The operands and results know their slots, because the syntax showed them.
    pub has_slots: bool,
    /// For an op that was not read: the values that it may define for its regions.
    pub binders: Vec<Binder>,
    pub faults: Vec<Finding>,
}

fn in_slot(values: &[Value], slot: Option<usize>) -> &[Value] {
    let Some(slot) = slot else { return &[] };
    let start = values.partition_point(|value| usize::from(value.slot) < slot);
    &values[start..values.partition_point(|value| usize::from(value.slot) <= slot)]
}

impl<'a> Op<'a> {
    pub fn def(&self) -> Option<&'a OpDef> {
        self.form.map(|form| &form.def)
    }

    /// Whether it was read, and has a definition or a rule of the project's.
    pub fn is_checked(&self) -> bool {
        self.state == OpState::Read && (self.entry.is_some() || self.described.is_some())
    }

    pub fn has_trait(&self, wanted: Trait) -> bool {
        self.def().is_some_and(|def| def.has(wanted))
    }

    /// Whether the text must end each block of its regions with a terminator.
    pub fn needs_terminators(&self) -> bool {
        self.def()
            .is_some_and(|def| !def.has(Trait::NoTerminator) && (self.is_generic || def.implicit_terminator.is_none()))
    }

    /// The operand of this name in the op's definition; the first, if it is variadic.
    pub fn operand(&self, name: &str) -> Option<&Value> {
        self.operands_of(name).first()
    }

    pub fn operands_of(&self, name: &str) -> &[Value] {
        in_slot(&self.operands, self.def().and_then(|def| def.operand_slot(name)))
    }

    pub fn results_of(&self, name: &str) -> &[Value] {
        in_slot(&self.results, self.def().and_then(|def| def.result_slot(name)))
    }

    /// The first result.
    pub fn result(&self) -> Option<&Value> {
        self.results.first()
    }

    /// The name that the op's definition gives to one of its operands.
    pub fn operand_name(&self, operand: &Value) -> Option<&'a str> {
        if let Some(name_at) = self.entry?.operand_names {
            return name_at(self, self.operands.iter().position(|own| own.span == operand.span)?);
        }
        let def = self.def().filter(|_| self.has_slots)?;
        Some(def.operands.get(usize::from(operand.slot))?.name.as_str()).filter(|name| !name.is_empty())
    }

    /// An attribute or a property as written.
    pub fn written(&self, name: &str) -> Option<&NamedAttr> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    /// An attribute or a property, or else its default.
    pub fn attr(&self, name: &str) -> Option<&Attr> {
        self.written(name).map(|attr| &attr.value).or_else(|| self.def()?.attribute(name)?.default_value.as_ref())
    }

    /// The value of an attribute; the op's name where it is not written.
    pub fn attr_span(&self, name: &str) -> Span {
        self.written(name).map(|attr| attr.span).filter(|span| !span.is_empty()).unwrap_or(self.span)
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.attr(name)?.as_int()
    }

    pub fn ints(&self, name: &str) -> Option<Vec<i64>> {
        self.attr(name)?.ints()
    }

    /// Whether a unit attribute is there, or a boolean or an integer is not zero.
    pub fn flag(&self, name: &str) -> bool {
        self.attr(name).is_some_and(|attr| attr.as_bool().unwrap_or(true))
    }

    pub fn type_attr(&self, name: &str) -> Option<&Type> {
        self.attr(name)?.as_type()
    }

    /// The case of an enum or the text of a string, however it is written.
    pub fn case(&self, name: &str) -> Option<&str> {
        let attr = self.attr(name)?;
        let numbered = || self.def()?.attribute(name)?.cases.iter().find(|(_, number)| Some(*number) == attr.as_int());
        attr.case().or_else(|| numbered().map(|(case, _)| case.as_str()))
    }

    /// A region whose contents are known.
    pub fn region(&self, index: usize) -> Option<&Region> {
        self.regions.get(index).filter(|region| region.block_count.is_some())
    }

    /// The place among its regions of the one that this statement of the op opens: mostly the same number.
    pub fn region_opened_by(&self, piece: u32) -> Option<usize> {
        let is_meant = |index: &usize| self.regions.get(*index).is_some_and(|region| region.piece == Some(piece));
        (piece as usize..self.regions.len()).chain(0..piece as usize).find(is_meant)
    }

    /// The operands, and the values that cross the borders of its regions.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let inner = self.regions.iter_mut().flat_map(|region| {
            region.args.iter_mut().chain(region.exits.iter_mut().flat_map(|exit| exit.operands.iter_mut().flatten()))
        });
        self.operands.iter_mut().chain(inner)
    }
}
