//! What a rule sees and may say: ops with the facts of their values, findings, and the checks that definitions imply.
//!
//! This crate names no dialect, and knows neither tokens nor windows.

mod cost;
mod described;
mod entry;
mod findings;
pub mod limits;
mod op;
mod refit;
mod verify;

pub use cost::{Cost, CostHook, CostOf, MacsOf, Producers};
pub use described::{DescribedRule, DescribedRules};
pub use entry::{Cast, DialectEntry, Form, OpEntry, RegionHook, ReleaseOf, ReusedRule, Rule, RunConditionOf, Stretch};
pub use entry::{Explain, GuestArguments, OperandName};
pub use findings::deferred::{Deferred, Proviso};
pub use findings::panics::{INTERNAL, catching_panics};
pub use findings::spelling::{self, closest, did_you_mean};
pub use findings::{ConstantChange, Constraint, Finding, Fix, Safety, Severity, codes, counted};
pub use op::condition::{Comparison, RunCondition};
pub use op::equality::{Equality, Measure};
pub use op::surroundings::{Likelihood, Parent, Surroundings, SymbolInfo, SymbolLookup};
pub use op::value::{Definition, Facts, Value, Written};
pub use op::{Binder, BinderForm, Exit, NamedAttr, Op, OpState, Region, Successor};
pub use refit::{Adjustments, Bindings, Merges, Refit, RefitHook, pinned};
pub use syntax::Span;
pub use verify::guests::{dialect_of_attr, guest_arguments, verify_guests};
pub use verify::{
    Claim, Cx, Inferred, Lent, Loan, Outcome, assign_slots, broadcast_sizes, choose_form, lacking, verify,
};
