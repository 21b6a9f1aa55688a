//! Rules that a project gives as data, to ops that need have no definition.

use std::fmt;

use crate::{Cx, Op};

type Check = dyn Fn(&Op<'_>, &mut Cx<'_>) -> Option<()> + Send + Sync;

pub struct DescribedRule {
    /// As the project writes it.
    pub text: String,
    pub check: Box<Check>,
}

impl fmt::Debug for DescribedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub trait DescribedRules: Send + Sync {
    fn of(&self, op_name: &str) -> Option<&DescribedRule>;
}
