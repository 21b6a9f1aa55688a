//! The arithmetic behind a size, as text. It is only kept while something is to be explained.

use std::cell::Cell;

thread_local! {
    static EXPLAINING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` so that each size it computes remembers how.
pub fn explaining<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            EXPLAINING.set(self.0);
        }
    }
    let _restore = Restore(EXPLAINING.replace(true));
    work()
}

pub fn is_explaining() -> bool {
    EXPLAINING.get()
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Binding {
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Debug)]
pub(crate) struct Derivation {
    pub text: String,
    pub binding: Binding,
    /// It is one term, with no arithmetic.
    pub is_term: bool,
}

impl Derivation {
    /// The text as an operand that must bind at least this tightly.
    pub fn within(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }
}
