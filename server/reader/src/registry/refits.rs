//! The hooks by which ops keep up with a carry. No check asks for them, so they stay out of the ops' entries.

use rules::RefitHook;
use smol_str::format_smolstr;

use super::{Behaviour, Registry};

impl Behaviour {
    /// For ops that hold sizes in attributes, constants or their result type: how they keep up with a carry.
    pub fn refit(&mut self, names: &[&str], hook: RefitHook) {
        for name in names.iter().map(|name| format_smolstr!("{}.{name}", self.0.name)) {
            debug_assert!(self.0.ops.contains_key(&name) || !self.0.is_bundled, "there is no op {name}");
            self.1.refits.insert(name, hook);
        }
    }
}

impl Registry {
    pub fn refit_of(&self, op_name: &str) -> Option<RefitHook> {
        self.dialect_of(op_name)?.syntax.refits.get(op_name).copied()
    }
}
