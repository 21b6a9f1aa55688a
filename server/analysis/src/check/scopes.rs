//! Defines values, and resolves their uses.

use std::ops::Range;

use ir::Type;
use smol_str::SmolStr;
use syntax::Span;

use super::log::UseKind;
use super::{Checker, Event};
use crate::store::{Binding, Export, Item, Key, Trust};
use reader::Registry;
use rules::{Definition, Finding, Fix, Safety, Value, codes, counted};

/// A value or an equality that this window has brought into scope.
pub(super) struct Local {
    pub export: Export,
    /// The place of its region on the stack.
    level: usize,
    /// Its key within the nearest isolated region, and the entry that had that key before.
    scoped: Key,
    shadowed: Option<usize>,
}

impl Checker<'_, '_> {
    /// The places on the stack of the regions in scope that earlier windows may have added to.
    fn resumed_levels(&self) -> Range<usize> {
        self.frame().scope.1..self.resumed_frames
    }

    /// The latest entry under a key that is in scope, and the place of its region on the stack.
    pub(super) fn visible(&self, key: Key, name: &str) -> Option<(&Export, usize)> {
        let local = self.latest.get(&key.within(self.frame().scope.0)).map(|&index| &self.definitions[index]);
        let imported = |level: usize| {
            let earlier = self.earlier(key.within(self.frames[level].region));
            Some((earlier.max_by_key(|(at, _)| *at)?.1, level))
        };
        let found = local.map(|local| (&local.export, local.level));
        found.or_else(|| self.resumed_levels().rev().find_map(imported)).filter(|(export, _)| export.name == name)
    }

    pub(super) fn import(&mut self, key: Key) {
        self.import_from(self.resumed_levels(), key);
    }

    fn import_from(&mut self, levels: Range<usize>, key: Key) {
        if !levels.is_empty() && !self.latest.contains_key(&key.within(self.frame().scope.0)) {
            self.imports.extend(self.frames[levels].iter().map(|frame| key.within(frame.region)));
        }
    }

    pub(super) fn binding(&self, name: &str) -> Option<(&Export, &Binding, usize)> {
        self.binding_under(Key::value(name), name)
    }

    fn binding_under(&self, key: Key, name: &str) -> Option<(&Export, &Binding, usize)> {
        let (export, level) = self.visible(key, name)?;
        if let Item::Value(binding) = &export.item { Some((export, binding, level)) } else { None }
    }

    pub(super) fn import_value(&mut self, name: &str) {
        self.import(Key::value(name));
    }

    /// How many regions enclose the one at this place on the stack, counted from its function.
    pub(super) fn depth(&self, level: usize) -> u16 {
        (level + 1 - self.frame().scope.1) as u16
    }

    pub(super) fn add(&mut self, key: Key, name: SmolStr, item: Item) {
        let (region, block) = (self.frame().region, self.frame().parent.block.clone());
        let (scoped, level) = (key.within(self.frame().scope.0), self.frames.len() - 1);
        let shadowed = self.latest.insert(scoped, self.definitions.len());
        let export = Export { key: key.within(region), name, region, block, item };
        self.definitions.push(Local { export, level, scoped, shadowed });
    }

    pub(super) fn drop_definitions(&mut self, from: usize) {
        for Local { scoped, shadowed, .. } in self.definitions.drain(from..).rev() {
            match shadowed {
                Some(index) => self.latest.insert(scoped, index),
                None => self.latest.remove(&scoped),
            };
        }
    }

    /// Defines results or arguments. Values with one name and span are a group.
    pub(super) fn define(&mut self, values: &mut [Value], producer: &SmolStr, trust: Trust) {
        let depth = self.depth(self.frames.len() - 1);
        for group in values.chunk_by_mut(|a, b| a.span == b.span).filter(|group| !group[0].name.is_empty()) {
            let (name, span) = (group[0].name.clone(), group[0].span);
            let key = Key::value(&name);
            if let Some((_, first, level)) = self.binding_under(key, &name) {
                // An op that we do not know may isolate its regions.
                let may_shadow = self.frames[level + 1..].iter().any(|frame| frame.parent.is_opaque);
                if !may_shadow && first.trust.is_exclusive() && trust.is_exclusive() {
                    let mut finding = Finding::new(codes::REDEFINITION, span, format!("{name} is already defined"));
                    finding.link(first.span, "first defined here");
                    self.findings.push(finding);
                }
            }
            self.check_shadowing(&name, span, trust);
            // A definition that the window exports is checked again whenever an earlier one in its region changes.
            let Range { start, end } = self.resumed_levels();
            self.import_from(start..end - usize::from(self.is_exported()), key);
            self.record_value(&group[0], Some(span));
            let members = group.iter().map(|value| (value.ty.clone(), value.facts.clone())).collect();
            self.add(key, name, Item::Value(Binding { span, producer: producer.clone(), trust, members }));
            for value in group {
                value.definition =
                    Some(Definition { span, producer: producer.clone(), depth, is_declared_only: false });
            }
        }
    }

    /// Whether the current region outlasts this window.
    fn is_exported(&self) -> bool {
        let layout = self.world.layout;
        let leaves_all_open = layout.shared_ops.is_empty() && !layout.ends_section;
        leaves_all_open && self.frames.len() == layout.open.len()
    }

    /// Fails with the type that the value is used as. `is_certain`: the op was read, so this is a use and its type is as
    /// written.
    pub(super) fn resolve(&mut self, value: &mut Value, is_certain: bool, reports: bool) -> Result<(), Type> {
        let key = Key::value(&value.name);
        self.import(key);
        let Some((export, binding, level)) = self.binding_under(key, &value.name) else {
            if reports {
                let block = self.frame().parent.block.clone();
                self.frame_mut().log.push(Event::Unresolved {
                    value: value.clone(),
                    block,
                    kind: if is_certain { UseKind::Direct } else { UseKind::Possible },
                });
            }
            self.record_value(value, None);
            return Ok(());
        };
        value.definition = Some(Definition {
            span: binding.span,
            producer: binding.producer.clone(),
            depth: self.depth(level),
            is_declared_only: false,
        });
        let fault = use_fault(value, binding, self.world.registry).filter(|_| is_certain);
        let fault = fault.map(|fault| (fault, value.ty.clone()));
        if let Some((ty, facts)) = binding.members.get(value.number.unwrap_or(0) as usize) {
            if binding.trust.knows_type() && (fault.is_some() || value.ty.is_unknown()) || !is_certain {
                (value.ty, value.is_type_guessed) = (ty.clone(), !binding.trust.knows_type());
            }
            value.facts.clone_from(facts);
        }
        let used_in = &self.frames[level].parent.block;
        if is_certain && reports && export.block.is_some() && export.block != *used_in {
            let event = Event::Crossing {
                span: value.span,
                name: value.name.clone(),
                from: export.block.clone(),
                to: used_in.clone(),
            };
            self.frames[level].log.push(event);
        }
        self.complete_facts(value);
        self.record_value(value, value.definition.as_ref().map(|own| own.span));
        let Some((fault, used_as)) = fault else { return Ok(()) };
        self.findings.extend(reports.then_some(*fault));
        Err(used_as)
    }
}

pub(super) fn use_fault(value: &Value, binding: &Binding, registry: &Registry) -> Option<Box<Finding>> {
    let member = binding.members.get(value.number.unwrap_or(0) as usize);
    let mut finding = match member {
        _ if binding.trust == Trust::Assumed => return None,
        None => {
            let message =
                format!("{} names {}, so there is no {value}", value.name, counted(binding.members.len(), "result"));
            Finding::new(codes::UNDEFINED_VALUE, value.span, message)
        }
        Some((ty, _)) if binding.trust.knows_type() && registry.tells_apart(ty, &value.ty) => {
            stale_use(value, ty, value.type_span)
        }
        Some(_) => return None,
    };
    finding.link(binding.span, format!("{} is defined here", value.name));
    Some(finding.into())
}

fn stale_use(value: &Value, ty: &Type, written: Option<Span>) -> Finding {
    let mut finding =
        Finding::new(codes::USE_TYPE, value.at(), format!("{value} is {ty}, but is used here as {}", value.ty));
    if let Some(span) = written {
        finding.fix(Fix::retype(Safety::Safe, format!("Use {value} as {ty}"), vec![(span, ty.clone())]));
    }
    finding
}
