//! Symbol tables, and what a rule can ask of the surroundings of its op.

use std::borrow::Cow;

use ir::{Attr, Type};
use ods::Trait;
use smol_str::SmolStr;
use syntax::{RegionId, Span};

use super::{Checker, Event};
use crate::store::{Export, Item, Key};
use rules::{
    DialectEntry, Finding, Likelihood, Op, OpState, Parent, Surroundings, SymbolInfo, SymbolLookup, Value, codes,
};

/// Functions are looked through this many calls deep. Recursion is deeper than any limit.
const MOST_CALL_DEPTH: u8 = 6;

impl Checker<'_, '_> {
    pub(super) fn define_symbol(&mut self, op: &Op<'_>, call_depth: u8) {
        let function = self.frame().scope.1;
        let label = op.entry.and_then(|entry| entry.label?(op, &self.frames[function].parent));
        let Some(name) = label.as_deref().or_else(|| op.written("sym_name")?.value.as_str()) else { return };
        let (name, likelihood) =
            (&*plain(name), if label.is_some() { Likelihood::Unlikely } else { self.likelihood(op) });
        let is_assumed = op.state != OpState::Read || label.is_none() && !op.has_trait(Trait::SymbolOpInterface);
        let frame = if label.is_some() { &self.frames[function.saturating_sub(1)] } else { self.frame() };
        let (region, parent) = (frame.region, &frame.parent);
        if !parent.is_symbol_table && !parent.is_opaque {
            return;
        }
        let (key, span) = (Key::symbol(region, name), op.attr_span("sym_name"));
        let (ty, signature) = (op.type_attr("type").cloned(), op.signature());
        let has_body = op.regions.iter().any(|region| region.block_count != Some(0));
        let mut info = SymbolInfo {
            op: op.name.into(),
            span,
            ty,
            attributes: declared_attributes(op),
            signature,
            summary: None,
            demands: Vec::new(),
            has_body,
            is_assumed,
            call_depth,
            likelihood,
            is_generic: op.is_generic && op.state == OpState::Read,
            table: self.last_closed.filter(|_| self.world.text(op.head).ends_with('{') && self.holds_symbols(op)),
        };
        if let Some(body) = op.region(0).filter(|_| info.may_have_summary() && call_depth < MOST_CALL_DEPTH) {
            let anonymous = |values: &[Value]| {
                values
                    .iter()
                    .map(|value| Value { span: Span::default(), type_span: None, definition: None, ..value.clone() })
                    .collect()
            };
            info.summary = body.yielded().map(|returned| (anonymous(&body.args), anonymous(returned)));
            info.demands.clone_from(&body.demands);
        }
        let earlier =
            self.earlier(key).min_by_key(|(at, export)| (!is_exclusive(export), *at)).map(|(_, export)| export);
        let first = earlier
            .into_iter()
            .chain(self.symbols.iter().filter(|export| export.key == key))
            .find(|export| is_exclusive(export) && export.name == name);
        if let (Some(Export { item: Item::Symbol(first), .. }), false, true) =
            (first, is_assumed && !info.is_generic, parent.is_symbol_table)
        {
            let mut finding = Finding::new(codes::REDEFINITION, span, format!("@{name} is already defined"));
            finding.link(first.span, "first defined here");
            self.findings.push(finding);
        }
        // Only the first and likeliest of a name is ever looked up.
        let outdoes = |export: &Export| matches!(&export.item, Item::Symbol(other) if rank(other) >= rank(&info));
        if !self.symbols.iter().any(|export| export.key == key && outdoes(export)) {
            self.symbols.push(Export { key, name: name.into(), region, block: None, item: Item::Symbol(info.into()) });
        }
    }

    /// `None` where nothing in the table mentions the name.
    fn symbol_in(&mut self, table: RegionId, name: &str) -> Option<SymbolLookup> {
        let key = Key::symbol(table, name);
        self.imports.push(key);
        // What this window exported last time stands for what it has not reached yet.
        let stored =
            self.store.exports(key).map(|(window, export)| ((self.world.document.position(window), 1), export));
        let local = self.symbols.iter().filter(|export| export.key == key).map(|export| ((self.position, 0), export));
        let first = stored
            .chain(local)
            .filter(|(_, export)| export.name == name)
            .min_by_key(|(place, export)| (assumed(export), *place));
        match first.map(|(_, export)| &export.item) {
            Some(Item::Symbol(info)) if !info.is_assumed => {
                let info = info.clone();
                if info.may_have_summary() {
                    self.frame_mut().log.push(Event::Call { depth: (info.call_depth + 1).min(MOST_CALL_DEPTH) });
                }
                Some(SymbolLookup::Found(info))
            }
            None => None,
            _ => Some(SymbolLookup::Unknown),
        }
    }
}

/// The name that the text between a symbol's quotes stands for.
pub(super) fn plain(written: &str) -> Cow<'_, str> {
    syntax::unescaped(written).unwrap_or(written.into())
}

fn rank(info: &SymbolInfo) -> (Likelihood, bool) {
    (info.likelihood, !info.is_assumed)
}

/// Whether it certainly takes its name, whatever op it is.
fn is_exclusive(export: &Export) -> bool {
    matches!(&export.item, Item::Symbol(info) if !info.is_assumed || info.is_generic)
}

fn declared_attributes(op: &Op<'_>) -> Vec<(SmolStr, Attr)> {
    let is_declared = |name: &str| op.def().is_some_and(|def| def.attribute(name).is_some());
    let is_signature = |attr: &Attr| attr.as_type().is_some_and(|ty| ty.signature().is_some());
    let others =
        op.attrs.iter().filter(|attr| !matches!(&*attr.name, "sym_name" | "type") && !is_signature(&attr.value));
    let kept = others.filter(|attr| attr.value.as_elements().is_none() && is_declared(&attr.name));
    kept.map(|attr| (attr.name.clone(), attr.value.clone())).collect()
}

fn assumed(export: &Export) -> bool {
    matches!(&export.item, Item::Symbol(info) if info.is_assumed)
}

impl Surroundings for Checker<'_, '_> {
    fn parent(&self) -> &Parent {
        &self.frame().parent
    }

    fn parent_at(&self, depth: u16) -> Option<&Parent> {
        let level = self.frame().scope.1 + usize::from(depth).checked_sub(1)?;
        self.frames.get(level).map(|frame| &*frame.parent)
    }

    fn ancestor(&self, steps: usize) -> Option<&Parent> {
        self.frames.iter().rev().nth(steps).map(|frame| &*frame.parent)
    }

    fn dialect(&self, name: &str) -> Option<&DialectEntry> {
        Some(self.world.registry.dialect(name)?)
    }

    fn tells_apart(&self, a: &Type, b: &Type) -> bool {
        self.world.registry.tells_apart(a, b)
    }

    fn symbol(&mut self, name: &str) -> SymbolLookup {
        let name = &*plain(name);
        let Some(table) = self.frames.iter().rev().find(|frame| frame.parent.is_symbol_table || frame.parent.is_opaque)
        else {
            return SymbolLookup::Unknown;
        };
        let is_excerpt =
            matches!(table.region, RegionId::Section(first) if self.world.document.window(first).starts_dump);
        let absent = if table.parent.is_opaque || is_excerpt { SymbolLookup::Unknown } else { SymbolLookup::Missing };
        self.symbol_in(table.region, name).unwrap_or(absent)
    }

    fn symbol_within(&mut self, outer: &SymbolInfo, name: &str) -> SymbolLookup {
        outer
            .table
            .map_or(SymbolLookup::Unknown, |table| self.symbol_in(table, &plain(name)).unwrap_or(SymbolLookup::Missing))
    }

    fn consensus(&mut self, dialect: &DialectEntry) -> Option<(u32, Option<SmolStr>)> {
        dialect.release_of?;
        if let Some((_, known)) = self.consensus.as_ref().filter(|(name, _)| *name == dialect.name) {
            return known.clone();
        }
        self.imports.push(Key::release(self.frames[0].region, &dialect.name));
        let found = self.releases.get(self.world.registry, self.frames[0].region, &dialect.name);
        self.consensus.insert((dialect.name.clone(), found)).1.clone()
    }
}
