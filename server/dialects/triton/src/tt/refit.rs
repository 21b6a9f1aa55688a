//! How ranges, broadcasts and reshapes keep up with a carry.

use ir::{Size, Sizes};
use reader::Behaviour;
use rules::{Op, Refit};

use crate::shared::refit;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.refit(&["reshape"], refit::reshape);
    dialect.refit(&["make_range"], range);
    dialect.stretch(&["make_range", "splat"], |_, _| Some(Sizes::new()));
    dialect.stretch(&["broadcast"], |op, result| {
        let own = op.operand("src")?.ty.sizes()?.iter().zip(result);
        Some(own.map(|(own, wanted)| if *own == Some(1) { *own } else { *wanted }).collect())
    });
    dialect.stretch(&["expand_dims"], without_axis);
    dialect.stretch(&["trans"], |op, result| {
        let order = op.ints("order")?;
        (0..order.len() as i64).map(|axis| result.get(order.iter().position(|own| *own == axis)?).copied()).collect()
    });
}

fn range(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let end = i32::try_from(op.int("start")?.checked_add(op.result()?.ty.element_count()?)?).ok()?;
    refit.set_attribute(op, "end", vec![end.into()]);
    Some(())
}

fn without_axis(op: &Op<'_>, result: &[Size]) -> Option<Sizes> {
    let axis = usize::try_from(op.int("axis")?).ok().filter(|axis| result.get(*axis) == Some(&Some(1)))?;
    Some(result[..axis].iter().chain(&result[axis + 1..]).copied().collect())
}
