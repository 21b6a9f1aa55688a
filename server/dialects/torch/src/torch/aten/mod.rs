//! The ops of PyTorch. Each file has some families: a rule, and the names of the ops that follow it.

mod attention;
mod backward;
mod call;
mod conversions;
mod convolution;
mod costs;
mod factories;
mod indexing;
mod joining;
mod linalg;
mod losses;
mod normalization;
mod operators;
mod padding;
mod pointwise;
mod pooling;
mod products;
mod rearranging;
mod reductions;
mod results;
mod sampling;
mod scalars;
mod signal;
mod slices;
mod views;
mod windows;

use std::collections::HashMap;
use std::sync::LazyLock;

use call::{Call, Family, Outcome, Rule};
pub use costs::of_operator as operator_macs;
use reader::Behaviour;
use rules::{Cx, Op};

const FAMILIES: [&[Family]; 21] = [
    attention::FAMILIES,
    backward::FAMILIES,
    conversions::FAMILIES,
    convolution::FAMILIES,
    factories::FAMILIES,
    indexing::FAMILIES,
    joining::FAMILIES,
    linalg::FAMILIES,
    losses::FAMILIES,
    normalization::FAMILIES,
    padding::FAMILIES,
    pointwise::FAMILIES,
    pooling::FAMILIES,
    products::FAMILIES,
    rearranging::FAMILIES,
    reductions::FAMILIES,
    sampling::FAMILIES,
    scalars::FAMILIES,
    signal::FAMILIES,
    slices::FAMILIES,
    views::FAMILIES,
];

static RULES: LazyLock<HashMap<&str, Rule>> = LazyLock::new(|| {
    let families = FAMILIES.into_iter().flatten();
    families.flat_map(|(names, rule)| names.split_whitespace().map(move |name| (name, *rule))).collect()
});

/// The in-place ops that change the shape of their tensor.
const RESHAPING: [&str; 2] = ["unsqueeze", "resize"];

pub fn install(dialect: &mut Behaviour) {
    let names = dialect.ops_where(|def| find(&def.name).is_some());
    dialect.rule(&names.iter().map(|name| name.as_str()).collect::<Vec<_>>(), |op, cx| check(op.name, None, op, cx));
    costs::install(dialect);
}

fn short(name: &str) -> Option<&str> {
    name.strip_prefix("torch.aten.").or_else(|| name.strip_prefix("torch."))
}

/// The rule of an op, and the name that it is listed under: `add.Tensor` for `torch.aten.add_.Tensor` too.
fn find(name: &str) -> Option<(&'static str, Rule)> {
    let name = short(name)?;
    let twin = || {
        let (stem, overload) = name.split_at(name.find('.').unwrap_or(name.len()));
        RULES.get_key_value([stem.strip_suffix('_')?, overload].concat().as_str())
    };
    RULES.get_key_value(name).or_else(twin).map(|(name, rule)| (*name, *rule))
}

fn check(written: &str, parameters: Option<&'static str>, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (name, rule) = find(written)?;
    let is_in_place = short(written) != Some(name) && !RESHAPING.contains(&name);
    let mut call = Call { op, cx, name, parameters, outcome: Outcome::Results, is_verified: false };
    if is_in_place {
        call.outcome = Outcome::Overwrites(call.like_input()?);
    }
    rule(&mut call)
}

/// The names of the arguments of a `torch.operator` that a rule knows.
pub fn operator_parameters(name: &str) -> Option<&'static str> {
    operators::parameters(short(name)?)
}

pub fn check_operator(name: &str, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let parameters = operator_parameters(name)?;
    (parameters.split(' ').count() == op.operands.len()).then_some(())?;
    check(name, Some(parameters), op, cx)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::{FAMILIES, RULES, operator_parameters, operators};

    #[test]
    fn each_name_is_one_op() {
        let registry = reader::Registry::new(crate::DIALECTS);
        let exists = |name: &str| {
            let in_place = name.split_once('.').map_or(format!("{name}_"), |(stem, rest)| format!("{stem}_.{rest}"));
            let spellings = [format!("torch.aten.{name}"), format!("torch.{name}"), format!("torch.aten.{in_place}")];
            spellings.iter().any(|full| registry.op(full).is_some() || operator_parameters(full).is_some())
        };
        let names = || FAMILIES.into_iter().flatten().flat_map(|(names, _)| names.split_whitespace());
        assert_eq!(names().filter(|name| !exists(name)).collect_vec(), [""; 0], "these are no ops");
        assert_eq!(names().duplicates().collect_vec(), [""; 0], "these have two rules");
        let unruled = operators::names().filter(|name| !RULES.contains_key(name));
        assert_eq!(unruled.collect_vec(), [""; 0], "these have no rule");
    }
}
