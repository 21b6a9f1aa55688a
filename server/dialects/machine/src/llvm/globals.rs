//! Globals, aliases, and what else stands in a module.

use ir::{Attr, ElementsData, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::constants::string_fault;
use super::types::{is_pointer, is_unlowered, is_unread, is_unsized, lacks_zero};
use crate::shared::choices::require_case;

rules::constraints! {
    /// A global or an alias has a type that LLVM can keep in memory.
    TYPE = "llvm.mlir.global/type", Error;
    /// A global has a value or an initializer, not both, and that is of its type. An alias yields a pointer.
    INITIALIZER = "llvm.mlir.global/initializer", Error;
    /// A `common` global is zero, an `appending` one is an array, and an alias has the linkage of a definition.
    LINKAGE = "llvm.mlir.global/linkage", Error;
    /// Globals, linker options and module flags stand directly in a module.
    PLACE = "llvm/module-level", Error;
    /// `comdat` names a selector within an `llvm.comdat`.
    COMDAT = "llvm/comdat", Error;
    /// The flags of a module are `#llvm.mlir.module_flag` attributes.
    FLAGS = "llvm.module_flags/flags", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["mlir.global"], global);
    dialect.rule(&["mlir.alias"], alias);
    dialect.rule(&["linker_options"], require_module_level);
    dialect.rule(&["module_flags"], module_flags);
}

fn require_module_level(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let parent = cx.parent();
    let is_module = parent.is_opaque || parent.is_symbol_table && parent.is_isolated;
    require!(cx, PLACE, is_module, op.span, "{} must stand directly in a module", op.name)
}

pub fn require_comdat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some(symbol @ Attr::SymbolRef(path)) = op.attr("comdat") else { return Some(()) };
    let is_selector = match cx.nested_symbol(path) {
        rules::SymbolLookup::Found(info) => info.op == "llvm.comdat_selector",
        rules::SymbolLookup::Missing => false,
        rules::SymbolLookup::Unknown => true,
    };
    require!(cx, COMDAT, is_selector, op.attr_span("comdat"), "no llvm.comdat_selector defines {symbol}")
}

pub fn require_defining_linkage(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let linkages =
        ["external", "internal", "private", "weak", "weak_odr", "linkonce", "linkonce_odr", "available_externally"];
    require_case(op, cx, LINKAGE, "linkage", &linkages, "")
}

fn declared_type<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<&'o Type> {
    let ty = op.type_attr(name)?;
    let is_barred = is_unlowered(ty) || is_unsized(ty) && !ty.is_named("llvm.func");
    require!(cx, TYPE, !is_barred, op.attr_span(name), "{} cannot be of {ty}", op.name).map(|()| ty)
}

/// What the initializer returns.
fn initial_value<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o Value> {
    let exit = op.region(0)?.exit().filter(|exit| exit.name == "llvm.return")?;
    exit.operands.as_ref()?.first().or_else(|| cx.fail(INITIALIZER, exit.span, "an initializer returns a value"))
}

fn global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (ty, at) = (declared_type(op, cx, "global_type")?, op.attr_span("global_type"));
    require_module_level(op, cx)?;
    require!(cx, TYPE, !lacks_zero(ty), at, "{} cannot be of {ty}", op.name)?;
    let value = op.attr("value");
    if let Some(fault) = value.and_then(Attr::as_str).and_then(|text| string_fault(text, ty)) {
        return cx.fail(INITIALIZER, at, fault);
    }
    match op.case("linkage")? {
        "common" => {
            require!(cx, LINKAGE, value.is_none_or(may_be_zero), op.attr_span("value"), "a `common` global is zero")?
        }
        "appending" => {
            require!(
                cx,
                LINKAGE,
                ty.is_named("llvm.array") || is_unread(ty),
                at,
                "an `appending` global is an array, not {ty}"
            )?;
        }
        _ => {}
    }
    require_comdat(op, cx)?;
    let initial = initial_value(op, cx)?;
    cx.require_type(INITIALIZER, initial, ty, "the global is")?;
    require!(
        cx,
        INITIALIZER,
        value.is_none(),
        op.attr_span("value"),
        "a global has a value or an initializer, not both"
    )
}

fn may_be_zero(value: &Attr) -> bool {
    match value {
        Attr::Array(members) => members.iter().all(may_be_zero),
        Attr::Elements(elements) => match &elements.data {
            ElementsData::Splat(value) => value.float() == 0.0,
            ElementsData::List(values) => values.iter().all(|value| value.float() == 0.0),
            _ => true,
        },
        _ => value.as_scalar().is_none_or(|value| value.float() == 0.0),
    }
}

fn alias(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    declared_type(op, cx, "alias_type")?;
    require_defining_linkage(op, cx)?;
    let target = initial_value(op, cx)?;
    require!(cx, INITIALIZER, is_pointer(&target.ty)?, target.at(), "an alias yields a pointer, not {}", target.ty)
}

fn module_flags(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_module_level(op, cx)?;
    let mut flags = op.attr("flags")?.as_array()?.iter();
    let other = flags.find(|flag| !matches!(flag, Attr::Dialect(_) | Attr::Opaque))?;
    cx.fail(FLAGS, op.attr_span("flags"), format!("{other} is no #llvm.mlir.module_flag"))
}
