//! A dialect as rules see it: the definitions of its ops, and the code that checks them.

use std::fmt;

use ir::{Attr, Type};
use ods::OpDef;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::{Constraint, Cx, Finding, Op, RunCondition, Severity, Value, codes};

/// Checks an op and infers its results. `?` ends it: silently if a fact is unknown, after a finding if a check failed.
pub type Rule = fn(&Op<'_>, &mut Cx<'_>) -> Option<()>;
pub type RegionHook = fn(&Op<'_>, usize, &mut [Value]) -> Option<Attr>;
pub type RunConditionOf = fn(&Op<'_>, usize) -> RunCondition;
pub type Stretch = fn(&Op<'_>, &[ir::Size]) -> Option<ir::Sizes>;
pub type Cast = fn(&Value, &Type) -> Option<String>;
pub type GuestArguments = fn(&Op<'_>, &mut [Value], &mut dyn crate::Surroundings) -> Option<()>;
pub type Explain = fn(&Attr, &Type) -> Vec<String>;
pub type OperandName = fn(&Op<'_>, usize) -> Option<&'static str>;
pub type ReleaseOf = fn(&Op<'_>) -> Option<u32>;

#[derive(Clone, Debug)]
pub struct Form {
    pub def: OpDef,
    pub release: Option<u32>,
}

/// All that is known of the ops of one name.
#[derive(Clone, Debug, Default)]
pub struct OpEntry {
    pub name: SmolStr,
    /// Never empty. The default release first.
    pub forms: Vec<Form>,
    pub rule: Option<Rule>,
    pub label: Option<fn(&Op<'_>, &crate::Parent) -> Option<SmolStr>>,
    pub region_hook: Option<RegionHook>,
    pub original: Option<Box<ReusedRule>>,
    pub run_condition: Option<RunConditionOf>,
    pub stretch: Option<Stretch>,
    /// What completion writes behind the name, where the op's format cannot tell.
    pub snippet: Option<&'static str>,
    pub cost: Option<crate::CostHook>,
    pub operand_names: Option<OperandName>,
}

/// The op as which another is checked.
#[derive(Clone, Debug)]
pub struct ReusedRule {
    pub entry: OpEntry,
    pub release_of: Option<ReleaseOf>,
    pub loan: crate::Loan,
}

#[derive(Default)]
pub struct DialectEntry {
    pub name: SmolStr,
    pub ops: FxHashMap<SmolStr, OpEntry>,
    pub constraints: Vec<Constraint>,
    pub default_release: Option<u32>,
    /// Its tables are not the project's own.
    pub is_bundled: bool,
    /// Its TableGen files have changed since the import.
    pub is_stale: bool,
    /// For a dialect that changes fast: the one release that we know, such as `Triton 3.9`.
    pub known_release: Option<&'static str>,
    /// An op that its definition rejects is sound if that of a later release admits it.
    pub admits_later_forms: bool,
    /// Other projects add ops to it.
    pub is_extensible: bool,
    pub release_of: Option<ReleaseOf>,
    pub common_rule: Option<Rule>,
    pub cast: Option<Cast>,
    pub guest_rule: Option<Rule>,
    pub host_rule: Option<Rule>,
    pub guest_arguments: Option<GuestArguments>,
    pub explain: Option<Explain>,
}

impl DialectEntry {
    /// Turns a fault that another release of a fast-changing dialect may not see into a warning that names ours.
    pub fn allow_for_other_releases(&self, finding: &mut Finding) {
        let may_differ =
            [codes::SYNTAX, codes::COUNT, codes::MISSING_ATTRIBUTE].iter().any(|own| own.code == finding.code);
        if let Some(release) = self.known_release.filter(|_| may_differ) {
            finding.severity = Severity::Warning;
            finding.message += &format!(" (in {release})");
        }
    }
}

impl fmt::Debug for DialectEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
