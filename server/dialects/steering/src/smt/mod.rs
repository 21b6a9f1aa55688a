mod bit_vectors;
mod syntax;

use ir::{Attr, Structure, Type};
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, codes, counted};
use upstream_dialects::shared::flow;

use crate::shared::regions::{require_arguments, require_results, require_types, types_of};

pub const DIALECT: DialectSpec = DialectSpec { name: "smt", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A solver takes its operands, and it or a check yields its results. A quantifier yields one boolean.
    REGION = "smt/region", Error;
    /// A function is applied to values of the types of its domain.
    APPLICATION = "smt.apply_func/arguments", Error;
}

const TERMINATOR: &str = "smt.yield";

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["eq", "distinct"], syntax::comparison);
    dialect.syntax(&["int.constant"], syntax::integer);
    dialect.rule(&["eq", "distinct"], |op, cx| {
        cx.require(codes::COUNT, op.operands.len() >= 2, op.span, || format!("{} compares 2 values or more", op.name))
    });
    dialect.rule(&["solver"], |op, cx| {
        require_arguments(cx, REGION, op.region(0)?, &types_of(&op.operands))?;
        require_results(op, cx, REGION, TERMINATOR)
    });
    dialect.rule(&["check"], |op, cx| require_results(op, cx, REGION, TERMINATOR));
    dialect.rule(&["forall", "exists"], quantifier);
    dialect.rule(&["apply_func"], application);
    bit_vectors::install(dialect);
}

fn quantifier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    if let Some(names) = op.attr("boundVarNames").and_then(Attr::as_array) {
        cx.require(REGION, names.len() == body.args.len(), op.attr_span("boundVarNames"), || {
            format!("there are {} for {}", counted(names.len(), "name"), counted(body.args.len(), "variable"))
        })?;
    }
    let yielded = flow::yielded(op, cx, REGION, body, TERMINATOR)?;
    require_types(cx, REGION, yielded, &[Structure::default().spelt("smt.bool", None)], "a quantifier yields")?;
    op.regions[1..].iter().try_for_each(|pattern| require_arguments(cx, REGION, pattern, &types_of(&body.args)))
}

fn application(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let domain = op.operand("func")?.ty.parameter("domainTypes")?.as_array()?;
    let types: Vec<Type> = domain.iter().map(|ty| ty.as_type().cloned()).collect::<Option<_>>()?;
    require_types(cx, APPLICATION, (op.operands_of("args"), op.span), &types, "the function takes")
}
