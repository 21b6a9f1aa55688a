//! The values of a module, whose names an op in it may not take again though it is isolated.

use rules::{Finding, codes};
use smol_str::SmolStr;
use syntax::Span;

use super::Checker;
use crate::store::{Binding, Item, Key, Trust};

/// A name that no value can have. Few modules have values, and looking this up spares the others looking up each name.
const MODULE_HAS_VALUES: &str = "";

impl Checker<'_, '_> {
    /// A function cannot use the values of the module around it, but their names stay taken.
    pub(super) fn check_shadowing(&mut self, name: &str, span: Span, trust: Trust) {
        if self.frame().parent.is_symbol_table
            && !self.latest.contains_key(&Key::value(MODULE_HAS_VALUES).within(self.frame().region))
        {
            let marker = Binding {
                span: Span::default(),
                producer: SmolStr::default(),
                trust: Trust::Assumed,
                members: Default::default(),
            };
            self.add(Key::value(MODULE_HAS_VALUES), MODULE_HAS_VALUES.into(), Item::Value(marker));
        }
        if self.frame().parent.may_shadow
            && trust.is_exclusive()
            && let Some(first) = self.in_modules(name)
        {
            let mut finding = Finding::new(codes::REDEFINITION, span, format!("{name} is already defined"));
            finding.link(first, "first defined here, outside of this op");
            self.findings.push(finding);
        }
    }

    /// Whether a module around the current region has values.
    pub(super) fn has_module_values(&mut self) -> bool {
        self.lookup_in_modules(MODULE_HAS_VALUES, self.frames.len()).is_some()
    }

    fn in_modules(&mut self, name: &str) -> Option<Span> {
        self.lookup_in_modules(name, self.frame().scope.1)
            .filter(|(_, trust)| trust.is_exclusive())
            .map(|(span, _)| span)
    }

    /// In the modules among the outermost `count` regions.
    fn lookup_in_modules(&mut self, name: &str, count: usize) -> Option<(Span, Trust)> {
        (0..count).find_map(|level| {
            let frame = self.frames.get(level).filter(|frame| frame.parent.is_symbol_table)?;
            let key = Key::value(name).within(frame.region);
            self.imports.extend((level < self.resumed_frames).then_some(key));
            let local = self.latest.get(&key).map(|&index| &self.definitions[index].export);
            let export = local.or_else(|| Some(self.earlier(key).max_by_key(|(at, _)| *at)?.1))?;
            if let Item::Value(binding) = &export.item { Some((binding.span, binding.trust)) } else { None }
        })
    }
}
