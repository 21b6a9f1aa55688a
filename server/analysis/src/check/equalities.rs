//! What ops teach of symbols, and how that is put into the sizes of later ones.

use std::sync::Arc;

use ir::{Dim, Symbol, SymbolKind};
use syntax::Span;

use super::{Checker, Event};
use crate::store::{Export, Item, Key};
use rules::{Equality, Facts, Op, Value};

impl Checker<'_, '_> {
    pub(super) fn learn(&mut self, symbol: Symbol, value: &Dim, implied_by: &Op<'_>) {
        let (key, name) = (Key::equality(&symbol), symbol.name.clone());
        if !self.frame().parent.is_isolated {
            self.frame_mut().log.push(Event::Equal(symbol.clone(), value.plain()));
        }
        let equality =
            Equality { symbol, value: value.plain(), implied_by: implied_by.name.into(), span: implied_by.span };
        self.add(key, name, Item::Equal(equality.into()));
    }

    /// What earlier ops have taught that a symbol equals, for the value that is named `at`.
    fn taught(&mut self, symbol: &Symbol, at: Span) -> Option<Dim> {
        let key = Key::equality(symbol);
        self.import(key);
        // What one block learns does not hold in the others.
        let holds = |(export, level): &(&Export, usize)| {
            export.block.is_none() || export.block == self.frames[*level].parent.block
        };
        let Item::Equal(equality) = &self.visible(key, &symbol.name).filter(holds)?.0.item else { return None };
        let (value, noted) =
            (equality.value.clone(), self.inspection.is_some().then(|| (at, Equality::clone(equality))));
        if let Some(inspection) = &mut self.inspection {
            inspection.equalities.extend(noted);
        }
        Some(value)
    }

    fn simplified(&mut self, mut dim: Dim, at: Span) -> Dim {
        /// A size is as right after any number of steps.
        const MOST_STEPS: usize = 8;
        for _ in 0..MOST_STEPS {
            let known: Vec<_> =
                dim.symbols().into_iter().filter_map(|symbol| Some((symbol, self.taught(symbol, at)?))).collect();
            if known.is_empty() {
                break;
            }
            let next = dim.substitute(|symbol| Some(known.iter().find(|(other, _)| *other == symbol)?.1.clone()));
            if next.is_unknown() {
                break;
            }
            dim = next;
        }
        dim
    }

    /// Gives each size of a value that is not known a symbol, and simplifies the others.
    pub(super) fn complete_facts(&mut self, value: &mut Value) {
        if value.ty.is_index() && value.facts.as_ref().is_none_or(|facts| facts.ints.is_none()) {
            let own = value.own_symbol(SymbolKind::Scalar).filter(|_| value.constant().is_none());
            if let Some(taught) = own.and_then(|own| self.taught(&own, value.span)) {
                Arc::make_mut(value.facts.get_or_insert_default()).ints = Some(vec![taught]);
            }
        }
        let has_symbols = |dims: &[Dim]| dims.iter().any(Dim::is_symbolic);
        let symbolic_ints = value.facts.as_ref().and_then(|facts| facts.ints.as_deref()).is_some_and(has_symbols);
        let is_dynamic = value.ty.shaped().is_some() && !value.ty.has_static_shape() && value.rank().is_some();
        if !is_dynamic && !symbolic_ints {
            return;
        }
        let mut facts = value.facts.as_deref().cloned().unwrap_or_else(Facts::default);
        facts.shape = value.shape().filter(|_| is_dynamic);
        for (axis, dim) in facts.shape.iter_mut().flatten().enumerate() {
            let own = if dim.is_unknown() { value.symbol(SymbolKind::Axis(axis as u32)) } else { std::mem::take(dim) };
            *dim = self.simplified(own, value.span).as_size();
        }
        for dim in facts.ints.iter_mut().flatten() {
            *dim = self.simplified(std::mem::take(dim), value.span);
        }
        value.facts = Some(Arc::new(facts));
    }

    /// What the ops of the current block have taught of its arguments.
    pub(super) fn demands(&mut self, args: &[Value]) -> Vec<(Dim, Dim)> {
        let sizes = args.iter().flat_map(|arg| {
            let own = arg.shape().into_iter().flatten().chain(arg.ty.is_index().then(|| arg.int()));
            own.filter(Dim::is_symbolic).map(|size| (size, arg.span))
        });
        let pairs = sizes.map(|(size, at)| (size.clone(), self.simplified(size, at)));
        pairs.filter(|(before, after)| before != after).collect()
    }
}
