//! The values that an op of unknown syntax may define.

use ods::Trait;
use rules::{BinderForm, Op, OpState, Value, limits};

use super::Checker;
use crate::store::Trust;

impl Checker<'_, '_> {
    /// Defines them for the region that this statement of the op opens, which has just been entered.
    pub(super) fn define_binders(&mut self, op: &Op<'_>, piece: u32) {
        for binder in op.binders.iter().filter(|binder| binder.piece <= piece) {
            if self.frames.len() > limits::REGION_DEPTH {
                return;
            }
            self.import_value(&binder.value.name);
            let in_sight = self.binding(&binder.value.name).map(|(_, binding, level)| (binding.span, level));
            let is_own = binder.piece == piece && op.state == OpState::Opaque;
            let (trust, span) = match (binder.form, in_sight) {
                // An earlier binder of the op.
                (BinderForm::Mentioned | BinderForm::Annotated, Some((span, level)))
                    if level + 1 == self.frames.len() =>
                {
                    self.record_value(&binder.value, Some(span));
                    continue;
                }
                (BinderForm::Typed | BinderForm::TypedInClause, None) if is_own => (Trust::Declared, binder.value.span),
                (BinderForm::Typed | BinderForm::Assigned, _) | (_, None) => (Trust::Assumed, binder.value.span),
                (BinderForm::Mentioned, Some(_)) => continue,
                // It most likely is the outer value, but the op may isolate its region and give the name another type.
                (_, Some((outer, _))) => (Trust::Assumed, outer),
            };
            self.define_arguments(&mut [Value { span, number: None, ..binder.value.clone() }], trust);
        }
    }

    /// For what stands in no region. `%a = word` may have started another op, and a declaration names its arguments.
    pub(super) fn define_loose_binders(&mut self, op: &Op<'_>) {
        let has_symbol = op.written("sym_name").is_some() || op.has_trait(Trait::SymbolOpInterface);
        for binder in &op.binders {
            let is_unknown = self.binding(&binder.value.name).is_none();
            if binder.is_typed() && has_symbol && is_unknown {
                self.record_value(&binder.value, Some(binder.value.span));
            } else if binder.form == BinderForm::Leading {
                self.define(&mut [binder.value.clone()], &"".into(), Trust::Assumed);
            }
        }
        let inline = op.regions.iter().filter(|region| region.id.is_none()).flat_map(|region| &region.args);
        inline.for_each(|argument| self.record_value(argument, Some(argument.span)));
    }
}
