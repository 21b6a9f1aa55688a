use ir::{Attr, Elements, ElementsData, Scalar, Type};
use ods::Element;
use reader::{Behaviour, DialectSpec, Read, Reader};
use rules::{Cx, Op, RunCondition, counted};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "cf", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// An assertion on sizes can hold.
    ASSERTION = "cf.assert/never-holds", Warning;
    /// There is a weight for each of the two successors, and not both are 0.
    WEIGHTS = "cf.cond_br/weights", Error;
    /// Each case has a value of the flag's type, a block, and its share of the operands.
    CASES = "cf.switch/cases", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("SwitchOpCases", switch_cases);
    dialect.rule(&["assert"], assert);
    dialect.rule(&["br"], branch);
    dialect.rule(&["cond_br"], conditional_branch);
    dialect.rule(&["switch"], switch);
}

fn assert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // To assert a constant `false` is how a program aborts.
    let condition = op.operand("arg").filter(|condition| condition.constant().is_none())?;
    let comparison = condition.facts.as_ref()?.comparison.as_ref()?;
    match condition.run_condition(true) {
        RunCondition::Equal(left, right) => drop(cx.unify(&left, &right)),
        RunCondition::Never if comparison.is_equality => {
            let (left, right) = (&comparison.left, &comparison.right);
            cx.report(ASSERTION, condition.span, format!("this always fails: {left} and {right} are never equal"));
        }
        _ => {}
    }
    Some(())
}

fn branch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.branch(0, &op.operands);
    Some(())
}

fn conditional_branch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.branch(0, op.operands_of("trueDestOperands"));
    cx.branch(1, op.operands_of("falseDestOperands"));
    if op.operand("condition")?.int().value().is_some() {
        cx.skips_successor();
    }
    let weights = op.ints("branch_weights").filter(|weights| !weights.is_empty())?;
    let at = op.attr_span("branch_weights");
    cx.require(WEIGHTS, weights.len() == 2, at, || format!("2 successors take 2 weights, not {}", weights.len()))?;
    cx.require(WEIGHTS, weights != [0, 0], at, || "the weights must not both be 0".to_owned())
}

fn switch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (flag, blocks) = (op.operand("flag")?, op.successors.len().saturating_sub(1));
    let values = op.attr("case_values").and_then(Attr::ty);
    let count = values.map_or(Some(0), Type::element_count)?;
    cx.require(CASES, count == blocks as i64, op.span, || {
        format!("there are {} for {}", counted(count as usize, "case value"), counted(blocks, "block"))
    })?;
    if let Some(element) = values.map(Type::element).filter(|element| element.differs(&flag.ty)) {
        return cx.fail(
            CASES,
            op.attr_span("case_values"),
            format!("{flag} is {}, but the cases are {element}", flag.ty),
        );
    }
    cx.branch(0, op.operands_of("defaultOperands"));
    let chosen = flag.int();
    if chosen.value().is_some() || op.ints("case_values").into_iter().flatten().any(|case| chosen.differs(case)) {
        cx.skips_successor();
    }
    let (segments, mut rest) = (op.ints("case_operand_segments")?, op.operands_of("caseOperands"));
    let adds_up = segments.iter().all(|size| (0..=rest.len() as i64).contains(size))
        && segments.iter().sum::<i64>() == rest.len() as i64;
    // The verifier does not count the segments.
    cx.require(
        CASES.error_if(!adds_up),
        adds_up && segments.len() == blocks,
        op.attr_span("case_operand_segments"),
        || format!("{segments:?} does not share {} among {}", counted(rest.len(), "operand"), counted(blocks, "case")),
    )?;
    for (case, size) in segments.into_iter().enumerate() {
        cx.branch(case + 1, rest.split_off(..size as usize)?);
    }
    Some(())
}

/// `default: ^block(operands : types), 42: ^block(operands : types), ...`
fn switch_cases(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    r.expect("default")?;
    destination(r, "defaultOperands")?;
    let (mut values, mut segments) = (Vec::new(), Vec::new());
    while r.eat(",") && !r.at("]") {
        if !r.at_number() {
            return r.expected("the number of a case");
        }
        // Only the count of the values matters, and they may be wider than 64 bits.
        let sign = if r.eat("-") { -1 } else { 1 };
        values
            .push(Scalar::Int(r.number().and_then(|digits| digits.parse().ok()).map_or(0, |value: i64| sign * value)));
        segments.push(Scalar::Int(destination(r, "caseOperands")? as i64));
    }
    if !values.is_empty() {
        let ty = Type::tensor([Some(values.len() as i64)], Type::UNKNOWN);
        r.set_attr("case_values", Attr::Elements(Elements { ty, data: ElementsData::List(values) }.into()), start);
    }
    r.set_attr("case_operand_segments", Attr::DenseArray(Type::int(32), segments.into()), start);
    Ok(())
}

/// `: ^block(operands : types)`. Returns how many operands there are.
fn destination(r: &mut Reader<'_>, group: &str) -> Read<usize> {
    r.expect(":")?;
    r.successor()?;
    if !r.eat("(") {
        return Ok(0);
    }
    let operands = r.operands()?;
    r.expect(":")?;
    let types = r.types()?;
    r.add_operands(group, r.with_types(operands, &types)?)?;
    r.expect(")").map(|()| types.len())
}
