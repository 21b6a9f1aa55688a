//! Facts that flow from branches into the arguments of a block.

use std::sync::Arc;

use ir::{Dim, Shape};
use reader::Label;
use rules::{Facts, Op, OpState, Value};

use super::Checker;
use crate::store::{Export, Item, Key};

/// What one branch passes to each argument. It is empty where that is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Passed(Vec<(Option<Shape>, Option<Vec<Dim>>)>);

/// Whether a value of this type can have facts that its type does not show.
pub(super) fn is_open(ty: &ir::Type) -> bool {
    ty.is_index() || ty.shaped().is_some() && !ty.has_static_shape()
}

impl Checker<'_, '_> {
    pub(super) fn export_branches(&mut self, op: &Op<'_>, branches: &[(usize, Vec<Value>)]) {
        let region = self.frame().region;
        for (index, successor) in op.successors.iter().enumerate() {
            let described = branches.iter().find(|(own, _)| *own == index).filter(|_| op.state == OpState::Read);
            let passed = match described {
                Some((_, values)) if !values.iter().any(|value| is_open(&value.ty)) => continue,
                Some((_, values)) => Passed(
                    values
                        .iter()
                        .map(|value| (value.shape(), value.ty.is_index().then(|| vec![value.int()])))
                        .collect(),
                ),
                None => Passed::default(),
            };
            let (key, item) =
                (Key::branch(region, &successor.label), Item::Branch(successor.span.start, passed.into()));
            self.symbols.push(Export { key, name: successor.label.clone(), region, block: None, item });
        }
    }

    /// Keeps what all branches to a block agree on. One that comes later in the text, as in a loop, agrees on nothing.
    pub(super) fn take_passed_facts(&mut self, label: &mut Label) {
        if !label.args.iter().any(|argument| is_open(&argument.ty)) {
            return;
        }
        let key = Key::branch(self.frame().region, &label.name);
        self.imports.push(key);
        let place = (self.position, label.span.start);
        let is_later = |(window, export): (_, &Export)| matches!(export.item, Item::Branch(start, _) if (self.world.document.position(window), start) > place);
        if self.store.exports(key).any(is_later) {
            return;
        }
        let earlier =
            self.earlier(key).map(|(_, export)| export).chain(self.symbols.iter().filter(|own| own.key == key));
        let branches: Vec<&Passed> = earlier
            .filter_map(|export| if let Item::Branch(_, passed) = &export.item { Some(&**passed) } else { None })
            .collect();
        if branches.iter().any(|passed| passed.0.len() != label.args.len()) {
            return;
        }
        for (index, argument) in label.args.iter_mut().enumerate().filter(|(_, argument)| is_open(&argument.ty)) {
            let shape = agreed(branches.iter().map(|passed| passed.0[index].0.as_deref()));
            let shape =
                shape.filter(|shape| argument.ty.rank().is_none_or(|rank| rank == shape.len())).map(Shape::from);
            let ints = agreed(branches.iter().map(|passed| passed.0[index].1.as_deref()));
            argument.facts = Some(Arc::new(Facts { shape, ints, ..Facts::default() }));
        }
    }
}

fn agreed<'d>(mut lists: impl Iterator<Item = Option<&'d [Dim]>>) -> Option<Vec<Dim>> {
    let first = lists.next()??.to_vec();
    lists.try_fold(first, |mut common, list| {
        let list = list.filter(|list| list.len() == common.len())?;
        common.iter_mut().zip(list).filter(|(a, b)| a.same(b) != Some(true)).for_each(|(a, _)| *a = Dim::UNKNOWN);
        Some(common)
    })
}
