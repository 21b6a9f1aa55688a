//! What ops name with `@`.

use std::sync::Arc;

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, Span, SymbolInfo, SymbolLookup};
use smol_str::{SmolStr, format_smolstr};

use super::types::{Signature, address_space, is_pointer, pointer};
use crate::shared::choices::either;

rules::constraints! {
    /// A symbol is defined in the module, by an op of the kind that its use needs.
    SYMBOL = "llvm/symbol", Error;
    /// The address of a global is a pointer into the global's address space.
    ADDRESS_SPACE = "llvm.mlir.addressof/address-space", Error;
    /// Each constructor and destructor is a function with a body, and has a priority and its data.
    STRUCTORS = "llvm/structors", Error;
    /// The address of a block names a `llvm.blocktag` of its function.
    BLOCK = "llvm.blockaddress/tag", Error;
    /// The resolver of an indirect function has a body and returns a pointer.
    RESOLVER = "llvm.mlir.ifunc/resolver", Error;
}

pub const FUNCTION: &str = "llvm.func";
pub const ALIAS: &str = "llvm.mlir.alias";
pub const INDIRECT_FUNCTION: &str = "llvm.mlir.ifunc";

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["mlir.addressof"], address_of);
    dialect.rule(&["dso_local_equivalent"], |op, cx| named(op, cx, "function_name", &[FUNCTION, ALIAS]).map(drop));
    dialect.rule(&["mlir.global_ctors"], |op, cx| structors(op, cx, "ctors"));
    dialect.rule(&["mlir.global_dtors"], |op, cx| structors(op, cx, "dtors"));
    dialect.rule(&["mlir.ifunc"], indirect_function);
    dialect.rule(&["blockaddress"], block_address);
    dialect.label(&["blocktag"], |op, function| {
        Some(block_label(function.note.as_ref()?.field("sym_name")?.as_str()?, op.attr("tag")?.field("id")?.as_int()?))
    });
}

fn block_label(function: &str, tag: i64) -> SmolStr {
    format_smolstr!("{function}'s block tag {tag}")
}

fn block_address(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (address, at) = (op.attr("block_addr")?, op.attr_span("block_addr"));
    let function @ Attr::SymbolRef(path) = address.field("function")? else { return None };
    find(function, at, cx, &[FUNCTION])?;
    let tag = address.field("tag")?.field("id")?.as_int()?;
    let is_missing = matches!(cx.symbol(&block_label(path.first()?, tag)), SymbolLookup::Missing);
    require!(cx, BLOCK, !is_missing, at, "{function} has no block with the tag {tag}")
}

/// The symbol that an attribute of the op names, which one of `kinds` must define.
pub fn named(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str, kinds: &[&str]) -> Option<Arc<SymbolInfo>> {
    find(op.attr(attribute)?, op.attr_span(attribute), cx, kinds)
}

pub fn find(symbol: &Attr, at: Span, cx: &mut Cx<'_>, kinds: &[&str]) -> Option<Arc<SymbolInfo>> {
    let Attr::SymbolRef(path) = symbol else { return None };
    match cx.symbol(path.first().filter(|_| path.len() == 1)?) {
        SymbolLookup::Found(info) if kinds.contains(&info.op.as_str()) => Some(info),
        SymbolLookup::Found(info) => {
            let message = format!("{symbol} is a {}, not a {}", info.op, either(kinds));
            cx.report(SYMBOL, at, message).link(info.span, "defined here").stop()
        }
        SymbolLookup::Missing => cx.fail(SYMBOL, at, format!("no {} defines {symbol}", either(kinds))),
        SymbolLookup::Unknown => None,
    }
}

fn address_of(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let global = named(op, cx, "global_name", &["llvm.mlir.global", FUNCTION, ALIAS, INDIRECT_FUNCTION])?;
    address_space(&op.result()?.ty).filter(|_| global.op == "llvm.mlir.global")?;
    let space = global.attr("addr_space").map_or(Some(0), Attr::as_int)?;
    cx.result_type(ADDRESS_SPACE, 0, &pointer(space));
    Some(())
}

fn structors(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<()> {
    let (functions, at) = (op.attr(name)?.as_array()?, op.attr_span(name));
    for list in ["priorities", "data"] {
        let count = op.attr(list).and_then(Attr::as_array).map_or(functions.len(), <[Attr]>::len);
        require!(
            cx,
            STRUCTORS,
            count == functions.len(),
            op.attr_span(list),
            "`{list}` has {count} entries, but `{name}` has {}",
            functions.len()
        )?;
    }
    for data in op.attr("data").and_then(Attr::as_array).unwrap_or_default() {
        let fits = matches!(data, Attr::SymbolRef(_) | Attr::Opaque) || data.named("llvm.zero").is_some();
        require!(cx, STRUCTORS, fits, op.attr_span("data"), "the data is a symbol or #llvm.zero, not {data}")?;
    }
    for function in functions {
        let has_body = find(function, at, cx, &[FUNCTION])?.has_body;
        require!(cx, STRUCTORS, has_body, at, "{function} is only declared")?;
    }
    Some(())
}

fn indirect_function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    super::globals::require_defining_linkage(op, cx)?;
    let resolver = named(op, cx, "resolver", &[FUNCTION, ALIAS]).filter(|resolver| resolver.op == FUNCTION)?;
    let (name, at) = (op.attr("resolver")?, op.attr_span("resolver"));
    let is_elsewhere = resolver.attr("linkage").and_then(Attr::case) == Some("available_externally");
    require!(cx, RESOLVER, resolver.has_body && !is_elsewhere, at, "{name} must be defined in this module")?;
    let results = Signature::of(resolver.attr("function_type")?.as_type()?)?.results;
    require!(cx, RESOLVER, results.first().map_or(Some(false), is_pointer)?, at, "{name} must return a pointer")
}
