//! Recipes, which say how a private copy or a reduction is made.

use reader::Behaviour;
use rules::{Cx, Op};

use crate::shared::regions::{filled, require_filled, require_leading, require_yields};

rules::constraints! {
    /// The regions of a recipe take its type first, a second value where they copy or combine, and a combiner yields it.
    REGIONS = "acc/recipe", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["private.recipe"], |op, cx| regions(op, cx, &[("initRegion", 1), ("destroyRegion", 1)]));
    dialect.rule(&["firstprivate.recipe"], |op, cx| {
        regions(op, cx, &[("initRegion", 1), ("copyRegion", 2), ("destroyRegion", 1)])
    });
    dialect.rule(&["reduction.recipe"], reduction);
    // LLVM 19 has no region that destroys.
    dialect.amend(&["reduction.recipe"], |def| def.regions.iter_mut().skip(2).for_each(|last| last.variadic = true));
}

/// `counts` says how many arguments of the recipe's type each region takes.
fn regions(op: &Op<'_>, cx: &mut Cx<'_>, counts: &[(&str, usize)]) -> Option<()> {
    let ty = op.type_attr("type")?;
    for &(name, count) in counts {
        match filled(op, name) {
            // The copy may be of another type than the original.
            Some(region) if name == "copyRegion" && region.args.len() >= count => {
                require_leading(op, cx, REGIONS, region, 1, ty)?
            }
            Some(region) => require_leading(op, cx, REGIONS, region, count, ty)?,
            None if name == "destroyRegion" => {}
            None => require_filled(op, cx, REGIONS, name, &format!("the {} region", name.trim_end_matches("Region")))?,
        }
    }
    Some(())
}

fn reduction(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    regions(op, cx, &[("initRegion", 1), ("combinerRegion", 2)])?;
    require_yields(cx, REGIONS, filled(op, "combinerRegion")?, "acc.yield", op.type_attr("type")?)
}
