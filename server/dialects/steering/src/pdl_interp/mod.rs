mod syntax;

use ir::Attr;
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, counted};
use upstream_dialects::func;

use crate::pdl::ranges::{self, RANGE, element_name, plain, range_of};
use crate::shared::regions::{require_arguments, require_signature};
use crate::shared::syntax::named_operands;

pub const DIALECT: DialectSpec = DialectSpec { name: "pdl_interp", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A switch has a block for each case, beside its default.
    CASES = "pdl_interp/cases", Error;
    /// A function takes the arguments that its signature says, and a loop one element of its range.
    ARGUMENTS = "pdl_interp/arguments", Error;
    /// The result types of a new op are inferred or listed, not both.
    RESULT_TYPES = "pdl_interp.create_operation/result-types", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["func"], func::syntax::function);
    dialect.syntax(&["foreach"], syntax::foreach);
    dialect.directive("CreateOperationOpAttributes", named_operands);
    dialect.directive("CreateOperationOpResults", syntax::result_types);
    dialect.directive("RangeType", ranges::result_type);
    dialect.amend(&["apply_constraint"], crate::pdl::add_negation);
    dialect.amend(&["check_types", "create_types", "get_users", "switch_types"], ranges::build_fixed_ranges);
    dialect.rule(&["func"], |op, cx| require_signature(op, cx, ARGUMENTS, ""));
    dialect.rule(&["foreach"], |op, cx| {
        require_arguments(cx, ARGUMENTS, op.region(0)?, &[plain(element_name(&op.operands.first()?.ty)?)])
    });
    dialect.rule(&["create_range"], ranges::require_elements);
    dialect.rule(&["create_operation"], |op, cx| {
        let listed = op.operand("inputResultTypes").filter(|_| op.flag("inferredResultTypes"))?;
        cx.fail(RESULT_TYPES, listed.span, "the result types are inferred, so none can be listed")
    });
    dialect.rule(&["extract"], |op, cx| {
        let range = range_of(op.result()?.ty.dialect_name().filter(|name| *name != "pdl.range")?);
        cx.require_type(RANGE, op.operands.first()?, &range, "its element comes from")
    });
    dialect.rule(&["get_value_type"], value_type);
    for subject in ["attribute", "operand_count", "operation_name", "result_count", "type", "types"] {
        dialect.rule(&[&format!("switch_{subject}")], switch);
    }
    dialect.common_rule(|op, cx| {
        (0..op.successors.len()).for_each(|successor| cx.branch(successor, &[]));
        Some(())
    });
}

fn value_type(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_range = op.result()?.ty.dialect_name()? == "pdl.range";
    let ty = if is_range { range_of("pdl.value") } else { plain("pdl.value") };
    cx.require_type(RANGE, op.operands.first()?, &ty, "this result is the type of")
}

fn switch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let cases = match op.attr("caseValues")? {
        Attr::Array(members) => members.len(),
        other => usize::try_from(other.ty()?.element_count()?).ok()?,
    };
    let blocks = op.successors.len().saturating_sub(1);
    cx.require(CASES, cases == blocks, op.attr_span("caseValues"), || {
        format!("there are {} for {}", counted(cases, "case"), counted(blocks, "block"))
    })
}
