//! Remembers which types a constraint admits: a model asks about the same few pairs again and again.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ptr;
use std::sync::Arc;

use ir::Type;
use ods::{Predicate, Subject};
use rustc_hash::FxBuildHasher;

const SLOTS: usize = 512;
/// Holding both keeps their addresses from being used again.
type Admitted = Option<(Arc<Predicate>, Type)>;

thread_local! {
    static RECENT: RefCell<Vec<Admitted>> = RefCell::new(vec![None; SLOTS]);
}

pub(super) fn is_rejected(predicate: &Arc<Predicate>, ty: &Type) -> bool {
    let addresses = |predicate: &Arc<Predicate>, ty: &Type| (Arc::as_ptr(predicate), ptr::from_ref(ty.kind()));
    let key = addresses(predicate, ty);
    RECENT.with_borrow_mut(|recent| {
        let slot = &mut recent[FxBuildHasher.hash_one(key) as usize % SLOTS];
        if slot.as_ref().is_some_and(|(predicate, ty)| addresses(predicate, ty) == key) {
            return false;
        }
        let is_rejected = predicate.holds(Subject::Type(ty)) == Some(false);
        if !is_rejected {
            *slot = Some((predicate.clone(), ty.clone()));
        }
        is_rejected
    })
}
