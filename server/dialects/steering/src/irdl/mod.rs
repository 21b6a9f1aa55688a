use ir::Attr;
use itertools::Itertools;
use ods::Element;
use reader::{Behaviour, DialectSpec, Read, Reader, Stop};
use rules::{Cx, Op, counted};

use crate::shared::syntax::named_operands;

pub const DIALECT: DialectSpec = DialectSpec { name: "irdl", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// Each parameter, operand, result, region or attribute has a name of its own.
    NAMES = "irdl/names", Error;
    /// A base is given by a symbol, or by a name that starts with `!` or `#`.
    BASE = "irdl.base/name", Error;
    /// A region that is held to a number of blocks has at least one.
    BLOCKS = "irdl.region/blocks", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("SingleBlockRegion", |r, _| if r.at_braces() { r.region(Vec::new()) } else { Ok(()) });
    dialect.directive("AttributesOp", named_operands);
    dialect.directive("NamedValueList", named_values);
    dialect.directive("NamedValueListWithVariadicity", named_values);
    dialect.rule(&["parameters", "operands", "results", "regions"], distinct_names);
    dialect.rule(&["attributes"], |op, cx| counted_names(op, cx, "attributeValueNames").map(drop));
    dialect.rule(&["base"], base);
    dialect.rule(&["region"], |op, cx| {
        let count = op.int("numberOfBlocks").filter(|count| *count <= 0)?;
        cx.fail(BLOCKS, op.attr_span("numberOfBlocks"), format!("a region has at least 1 block, not {count}"))
    });
}

/// `(name: %value, ...)`. With a third argument, `single`, `optional` or `variadic` may lead each value.
fn named_values(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    const ARITIES: [&str; 3] = ["single", "optional", "variadic"];
    let (operands, arities, start) = (r.target(arguments, 0)?, r.target_attr(arguments, 2).ok(), r.here());
    let names = r.delimited("(", ")", |r| {
        let name = r.word().map(|name| Attr::String(name.into()));
        // Before LLVM 20 the values have no names.
        if r.at_operand() {
            return Err(Stop::Unknown);
        }
        let Some(name) = name else { return r.expected("a name") };
        r.expect(":")?;
        if arities.is_some() && r.peek_word().is_some_and(|word| ARITIES.contains(&word)) {
            r.word();
        }
        let value = r.operand()?;
        r.add_to(operands, [value]);
        Ok(name)
    })?;
    r.set_attr("names", Attr::Array(names.into()), start);
    arities.into_iter().for_each(|name| r.set_attr(name, Attr::Opaque, start));
    Ok(())
}

fn counted_names<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>, attribute: &str) -> Option<&'o [Attr]> {
    let names = op.attr(attribute)?.as_array()?;
    cx.require(NAMES, names.len() == op.operands.len(), op.attr_span(attribute), || {
        format!("there are {} for {}", counted(names.len(), "name"), counted(op.operands.len(), "value"))
    })?;
    Some(names)
}

fn distinct_names(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let twice = counted_names(op, cx, "names")?.iter().filter_map(Attr::as_str).duplicates().next()?;
    cx.fail(NAMES, op.attr_span("names"), format!("the name `{twice}` is given twice"))
}

fn base(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let name = op.attr("base_name");
    cx.require(BASE, name.is_some() != op.attr("base_ref").is_some(), op.span, || {
        "a base is given either by a symbol or by a name".to_owned()
    })?;
    cx.require(BASE, name?.as_str()?.starts_with(['!', '#', '\\']), op.attr_span("base_name"), || {
        "the name of a base starts with `!` for a type, or `#` for an attribute".to_owned()
    })
}
