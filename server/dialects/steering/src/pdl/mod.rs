pub(crate) mod ranges;

use ods::{AttrDef, Element, OpDef};
use reader::{Behaviour, DialectSpec, Read, Reader};
use rules::{Cx, Op, counted};

use crate::shared::syntax::named_operands;

pub const DIALECT: DialectSpec = DialectSpec { name: "pdl", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// An attribute is constrained by its type or by its value, and what a rewrite creates is fully stated.
    STATED = "pdl/stated", Error;
    /// A native function has an argument or, to rewrite, a result. A constraint cannot give an op.
    NATIVE = "pdl/native-call", Error;
    /// A pattern ends with one rewrite, which is native or has a body. An op is replaced by an op or by values.
    REWRITE = "pdl/rewrite", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.constraints(ranges::CONSTRAINTS);
    dialect.type_syntax(&["range"], ranges::range_type);
    dialect.directive("OperationOpAttributes", named_operands);
    dialect.directive("RangeType", ranges::result_type);
    dialect.directive("ResultsValueType", results_type);
    dialect.amend(&["pattern", "rewrite"], |def| def.default_dialect = Some("pdl".into()));
    // LLVM 24 writes a visibility first.
    dialect.amend(&["pattern"], |def| {
        let visibility = AttrDef { name: "sym_visibility".into(), optional: true, ..AttrDef::default() };
        def.attributes.push(visibility);
    });
    dialect.amend(&["apply_native_constraint"], add_negation);
    dialect.amend(&["operands", "types"], ranges::build_fixed_ranges);
    dialect.syntax(&["pattern"], visible_pattern);
    dialect.rule(&["pattern"], pattern);
    dialect.rule(&["rewrite"], rewrite);
    dialect.rule(&["replace"], |op, cx| {
        let has_both = op.operand("replOperation").is_some() && op.operand("replValues").is_some();
        cx.require(REWRITE, !has_both, op.span, || "an op is replaced by an op or by values, not both".to_owned())
    });
    dialect.rule(&["attribute"], attribute);
    dialect.rule(&["operation"], operation);
    dialect.rule(&["range"], ranges::require_elements);
    dialect.rule(&["results"], |op, cx| {
        let result = op.result().filter(|result| op.attr("index").is_none() && result.ty.is_named("pdl.value"))?;
        cx.fail(ranges::RANGE, result.at(), "without an index, the results are a !pdl.range<value>")
    });
    dialect.rule(&["apply_native_constraint"], native_constraint);
    dialect.rule(&["apply_native_rewrite"], |op, cx| {
        cx.require(NATIVE, op.operands.len() + op.results.len() > 0, op.span, || {
            "a native rewrite must have an argument or a result".to_owned()
        })
    });
}

/// LLVM 24 writes `isNegated` under another name.
pub(crate) fn add_negation(def: &mut OpDef) {
    let renamed = def.attribute("isNegated").map(|known| AttrDef { name: "is_negated".into(), ..known.clone() });
    def.attributes.extend(renamed);
}

fn visible_pattern(r: &mut Reader<'_>) -> Read<()> {
    if r.string().is_none() {
        return r.expected("a name or `:`");
    }
    let format = r.def()?.elements.as_deref().unwrap_or_default();
    r.elements(format)
}

/// `-> type` behind an index. Without one, the op gives all results.
fn results_type(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let ty = match r.op().written("index") {
        Some(_) => r.expect("->").and_then(|()| r.ty())?,
        None => ranges::range_of("pdl.value").into(),
    };
    r.add_types(r.target(arguments, 1)?, [ty]);
    Ok(())
}

fn pattern(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let exit = op.region(0)?.exit().filter(|exit| exit.is_terminator == Some(true))?;
    cx.require(REWRITE, exit.name == "pdl.rewrite", exit.span, || "a pattern must end with pdl.rewrite".to_owned())
}

fn rewrite(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (is_native, body) = (op.written("name").is_some(), op.region(0)?);
    // Braces that hold nothing may be a body.
    let lacks_body = body.block_count == Some(0) && (op.is_generic || body.span == op.span);
    let is_clear = if is_native { body.exits.is_empty() } else { !lacks_body };
    cx.require(REWRITE, is_clear, op.span, || "a rewrite either names a native function or has a body".to_owned())?;
    let argument = op.operand("externalArgs").filter(|_| !is_native)?;
    cx.fail(REWRITE, argument.span, "only a native rewrite takes arguments")
}

fn is_created(cx: &Cx<'_>) -> bool {
    cx.parent().name == "pdl.rewrite"
}

fn attribute(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    match (op.written("value"), op.operand("valueType")) {
        (Some(_), Some(ty)) => cx.fail(STATED, ty.span, "an attribute has a type or a value, not both"),
        (None, _) if is_created(cx) => cx.fail(STATED, op.span, "an attribute that a rewrite creates needs a value"),
        _ => Some(()),
    }
}

fn operation(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(STATED, !is_created(cx) || op.written("opName").is_some(), op.span, || {
        "an op that a rewrite creates needs a name".to_owned()
    })?;
    let (names, values) = (op.attr("attributeValueNames")?.as_array()?.len(), op.operands_of("attributeValues").len());
    cx.require(STATED, names == values, op.attr_span("attributeValueNames"), || {
        format!("there are {} for {}", counted(names, "name"), counted(values, "attribute"))
    })
}

fn native_constraint(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(NATIVE, !op.operands.is_empty(), op.span, || "a constraint must have an argument".to_owned())?;
    let result = op.results.iter().find(|result| result.ty.is_named("pdl.operation"))?;
    cx.fail(NATIVE, result.at(), "a constraint cannot give an op")
}
