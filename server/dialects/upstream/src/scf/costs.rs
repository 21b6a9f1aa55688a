//! How often regions run.

use ir::Dim;
use itertools::izip;
use reader::Behaviour;
use rules::{Cost, Op, Value};

use crate::shared::costs::counted_rounds;
use crate::shared::flow::trips;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.cost(&["if", "index_switch"], |_, _| Some(Cost::Branches));
    dialect.cost(&["for", "parallel"], |op, _| {
        let bounds = |name| op.operands_of(name).iter().map(Value::int).collect();
        Some(Cost::Repeats(steps(["lowerBound", "upperBound", "step"].map(bounds))))
    });
    dialect.cost(&["forall"], |op, _| {
        let bounds = |name| mixed(op, name).unwrap_or_else(|| vec![Dim::UNKNOWN]);
        Some(Cost::Repeats(steps(["LowerBound", "UpperBound", "Step"].map(bounds))))
    });
    dialect.cost(&["while"], |op, producers| {
        let rounds = counted_rounds(op, producers, less_and_greater, |sum| sum.name == "arith.addi");
        Some(Cost::Repeats(rounds.filter(|_| hands_on_its_arguments(op) == Some(true)).unwrap_or_default()))
    });
}

fn steps([lower, upper, step]: [Vec<Dim>; 3]) -> Dim {
    izip!(lower, upper, step).map(|(lower, upper, step)| trips(&lower, &upper, &step)).product()
}

/// The least number stands for the next of the operands.
fn mixed(op: &Op<'_>, name: &str) -> Option<Vec<Dim>> {
    let mut dynamic = op.operands_of(&format!("dynamic{name}")).iter().map(Value::int);
    let entries = op.ints(&format!("static{name}"))?.into_iter();
    entries.map(|entry| if entry == i64::MIN { dynamic.next() } else { Some(entry.into()) }).collect()
}

fn less_and_greater<'o>(test: &'o Op<'_>) -> Option<[&'o Value; 2]> {
    let [left, right] = test.operands.first_chunk()?;
    (test.name == "arith.cmpi" && test.case("predicate")? == "slt").then_some([left, right])
}

fn hands_on_its_arguments(op: &Op<'_>) -> Option<bool> {
    let before = op.region(0)?;
    let passed = before.yielded()?.get(1..)?;
    Some(passed.len() == before.args.len() && passed.iter().zip(&before.args).all(|(value, arg)| value.is_use_of(arg)))
}
